package ballast.internal.server;

import static java.util.Objects.requireNonNullElse;

import ballast.internal.core.Cause;
import ballast.internal.core.Problem;
import ballast.internal.core.Problems;
import ballast.internal.core.RequestContext;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.converter.HttpMessageNotWritableException;
import org.springframework.util.InvalidMimeTypeException;
import org.springframework.web.util.UriComponentsBuilder;

/** Recognises failures that look like server errors but were caused by the caller. */
final class CallerFaults {

    // Spring parses these only when asked, and lets the exception through.
    private static final Map<String, Consumer<HttpHeaders>> PARSERS = Map.of(
            HttpHeaders.ACCEPT, HttpHeaders::getAccept,
            HttpHeaders.ACCEPT_CHARSET, HttpHeaders::getAcceptCharset,
            HttpHeaders.ACCEPT_LANGUAGE, HttpHeaders::getAcceptLanguage,
            HttpHeaders.CONTENT_TYPE, HttpHeaders::getContentType,
            HttpHeaders.HOST, HttpHeaders::getHost,
            HttpHeaders.IF_MATCH, HttpHeaders::getIfMatch,
            HttpHeaders.IF_NONE_MATCH, HttpHeaders::getIfNoneMatch,
            HttpHeaders.ORIGIN,
                    headers -> UriComponentsBuilder.fromUriString(requireNonNullElse(headers.getOrigin(), ""))
                            .build()
                            .getPort(),
            HttpHeaders.RANGE, HttpHeaders::getRange);

    private CallerFaults() {}

    /** The problem to send. An error caused by a malformed request header is not a 500. */
    static Problem toAnswer(Throwable error, HttpHeaders request) {
        Problem problem = Problems.of(error);
        if (problem.reason() != Cause.INTERNAL) {
            return problem;
        }
        for (var parser : PARSERS.entrySet()) {
            try {
                parser.getValue().accept(request);
            } catch (RuntimeException malformed) {
                RuntimeException thrown = Problems.find(error, malformed.getClass());
                if (thrown != null && Objects.equals(thrown.getMessage(), malformed.getMessage())) {
                    return new Problem(Cause.BAD_REQUEST, "The " + parser.getKey() + " header is malformed.", error);
                }
            }
        }
        String unmet = unmetAccept(error, request);
        return unmet == null ? problem : Problem.ofStatus(406, unmet, error);
    }

    /** The problem to count and log. A time-out that the caller caused is not a 5xx. */
    static Problem toRecord(Problem problem, RequestContext request, CallerConnection connection, boolean replying) {
        if (problem.reason() != Cause.DEADLINE
                && problem.reason() != Cause.UPSTREAM_TIMEOUT
                && problem.reason() != Cause.STREAM_SILENT) {
            return problem;
        }
        if (replying) {
            return connection.hasUnsentBytes()
                    ? new Problem(Cause.SLOW_CALLER, "The caller stopped reading the reply.")
                    : problem;
        }
        // Downstream time-outs are rounded to milliseconds, so they can expire just before the request's deadline.
        boolean ranOut = request.timeLeft().toMillis() <= 0
                || (problem.getCause() instanceof Problem origin && origin.reason() == Cause.CALLER_DEADLINE);
        return request.isShortenedByCaller() && ranOut ? new Problem(Cause.CALLER_DEADLINE, problem.detail()) : problem;
    }

    private static @Nullable String unmetAccept(Throwable error, HttpHeaders request) {
        List<MediaType> accepted;
        try {
            accepted = request.getAccept();
        } catch (IllegalArgumentException _) {
            return null;
        }
        // Spring refuses to sort over 50 types, counted after pairing them with those that the route can produce.
        if (error instanceof InvalidMimeTypeException invalid
                && String.valueOf(invalid.getMessage()).endsWith("Too many elements")) {
            return "The Accept header lists too many media types.";
        }
        for (MediaType type : accepted) {
            Charset charset = type.getCharset();
            if (charset != null
                    && (error instanceof HttpMessageNotWritableException
                            ? !charset.equals(StandardCharsets.UTF_8)
                            : error instanceof UnsupportedOperationException && !charset.canEncode())) {
                return "The reply cannot be written in " + charset.name() + ".";
            }
        }
        return null;
    }
}
