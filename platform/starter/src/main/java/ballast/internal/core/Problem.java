package ballast.internal.core;

import io.netty.handler.codec.http.HttpResponseStatus;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A failure whose message is safe to show to the caller. It has no stack trace, since problems can be very frequent and
 * the cause identifies their source.
 */
public final class Problem extends RuntimeException {

    private final Cause reason;
    private final int status;
    private final String detail;
    private @Nullable Duration retryAfter;

    public Problem(Cause reason, String detail) {
        this(reason, detail, null);
    }

    /** @param origin for the log alone */
    public Problem(Cause reason, String detail, @Nullable Throwable origin) {
        this(reason, reason.status(), detail, origin);
    }

    public Problem(Cause reason, int status, String detail, @Nullable Throwable origin) {
        super(detail, origin, false, false);
        this.reason = reason;
        this.status = status;
        this.detail = detail;
    }

    /** For a status that was set with no explanation. */
    public static Problem ofStatus(int status, @Nullable String detail, @Nullable Throwable origin) {
        Cause reason = switch (status) {
            case 401 -> Cause.UNAUTHENTICATED;
            case 403 -> Cause.FORBIDDEN;
            case 404 -> Cause.NOT_FOUND;
            case 500 -> Cause.INTERNAL;
            // Any other 5xx has to be chosen, so it is no bug.
            default -> status < 500 ? Cause.BAD_REQUEST : Cause.APPLICATION;
        };
        return new Problem(reason, status, detail != null ? detail : usualDetail(status), origin);
    }

    public static Problem ofUpstreamStatus(
            String upstream, int status, @Nullable Duration retryAfter, @Nullable Throwable origin) {
        String detail = "The %s service answered %d.".formatted(upstream, status);
        return switch (status) {
            case 404, 409, 422 -> new Problem(Cause.UPSTREAM_DECLINED, status, detail, origin);
            default -> {
                boolean throttled = status == 429 || (status == 503 && retryAfter != null);
                yield new Problem(throttled ? Cause.UPSTREAM_THROTTLED : Cause.UPSTREAM_FAILED, detail, origin)
                        .withRetryAfter(retryAfter);
            }
        };
    }

    public Problem withRetryAfter(@Nullable Duration wait) {
        Problem copy = new Problem(reason, status, detail, getCause());
        copy.retryAfter = wait;
        return copy;
    }

    public @Nullable Duration retryAfter() {
        return retryAfter;
    }

    public Cause reason() {
        return reason;
    }

    public int status() {
        return status;
    }

    public String detail() {
        return detail;
    }

    String title() {
        return HttpResponseStatus.valueOf(status).reasonPhrase();
    }

    private static String usualDetail(int status) {
        return switch (status) {
            case 400 -> "The request line, path or headers are malformed.";
            case 401 -> "The request needs a valid bearer token.";
            case 403 -> "The token does not allow this request.";
            case 404 -> "There is no such route or resource.";
            case 414 -> "The request line is too long.";
            case 431 -> "A header, or all headers together, are too large.";
            case 500 -> "The service failed. Its log has the details under this trace id.";
            default -> HttpResponseStatus.valueOf(status).reasonPhrase() + ".";
        };
    }
}
