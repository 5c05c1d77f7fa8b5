package ballast.internal.core;

import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.io.buffer.DataBufferLimitException;
import org.springframework.validation.method.MethodValidationResult;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.reactive.function.client.WebClientException;
import org.springframework.web.reactive.function.client.WebClientResponseException;
import org.springframework.web.server.ServerWebInputException;

/** Decides what any exception means for the caller. */
public final class Problems {

    /** The attribute of an outgoing request that holds its upstream's name. */
    public static final String UPSTREAM_NAME = "ballast.upstream";

    // Guards against a chain of causes that loops.
    private static final int MAX_CAUSES = 16;

    private Problems() {}

    public static Problem of(Throwable error) {
        // What the team threw on purpose wins over whatever it wraps.
        if (error instanceof ErrorResponse response && !(error instanceof ServerWebInputException)) {
            return ofResponse(response, error);
        }
        ResponseStatus declared = error instanceof Problem
                ? null
                : AnnotatedElementUtils.findMergedAnnotation(error.getClass(), ResponseStatus.class);
        if (declared != null) {
            return Problem.ofStatus(
                    declared.code().value(), declared.reason().isEmpty() ? null : declared.reason(), error);
        }
        Problem known = find(error, Problem.class);
        if (known != null) {
            return known;
        }
        if (error instanceof ErrorResponse response) {
            return ofResponse(response, error);
        }
        Problem unreachable = DataFailures.of(error);
        if (unreachable != null) {
            return unreachable;
        }
        if (find(error, RejectedExecutionException.class) != null) {
            return new Problem(Cause.POOL_FULL, "A worker pool is full.", error);
        }
        WebClientResponseException reply = find(error, WebClientResponseException.class);
        if (reply != null) {
            return Problem.ofUpstreamStatus(
                    upstreamOf(reply), reply.getStatusCode().value(), RetryAfter.in(reply.getHeaders()), error);
        }
        if (find(error, WebClientException.class) != null) {
            return new Problem(Cause.UPSTREAM_FAILED, "An upstream service failed.", error);
        }
        if (find(error, DataBufferLimitException.class) != null) {
            return new Problem(Cause.BODY_TOO_LARGE, "A part of the body is too large.", error);
        }
        if (find(error, TimeoutException.class) != null) {
            return new Problem(Cause.DEADLINE, "A step of the request timed out.", error);
        }
        return Problem.ofStatus(500, null, error);
    }

    public static <T> @Nullable T find(Throwable error, Class<T> type) {
        Throwable cause = error;
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
            if (type.isInstance(cause)) {
                return type.cast(cause);
            }
        }
        return null;
    }

    private static Problem ofResponse(ErrorResponse response, Throwable error) {
        int status = response.getStatusCode().value();
        String detail = response.getBody().getDetail();
        boolean springsWording = error instanceof ServerWebInputException || error instanceof MethodValidationResult;
        String invalid = status == 400 && (springsWording || detail == null) ? InvalidInput.describe(error) : null;
        return Problem.ofStatus(status, invalid != null ? invalid : detail, error);
    }

    private static String upstreamOf(WebClientResponseException reply) {
        org.springframework.http.HttpRequest request = reply.getRequest();
        return request != null && request.getAttributes().get(UPSTREAM_NAME) instanceof String name ? name : "upstream";
    }
}
