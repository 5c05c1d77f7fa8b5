package ballast.internal.core;

import java.util.Locale;

/** Why a request failed. The code is in the reply, the log line and the metrics. */
public enum Cause {
    /** The caller's own mistake. The status varies. */
    BAD_REQUEST(400),
    UNAUTHENTICATED(401),
    FORBIDDEN(403),
    NOT_FOUND(404),
    SLOW_CALLER(408),
    BODY_TOO_LARGE(413),
    /** The call was cancelled. Seen only in the metrics of upstream calls. */
    CANCELLED(499),
    /** A deadline that the caller shortened. Seen only in metrics and logs: the reply is an ordinary 504. */
    CALLER_DEADLINE(499),
    /** An upstream's 404, 409 or 422, passed on. */
    UPSTREAM_DECLINED(404),
    INTERNAL(500),
    /** A 5xx that the application chose, other than 500. The status varies. */
    APPLICATION(503),
    UPSTREAM_FAILED(502),
    OVERLOADED(503),
    SHUTTING_DOWN(503),
    TOO_MANY_STREAMS(503),
    BODY_MEMORY_FULL(503),
    POOL_FULL(503),
    BULKHEAD_FULL(503),
    BREAKER_OPEN(503),
    UPSTREAM_THROTTLED(503),
    DATABASE_BUSY(503),
    /** 502 instead if the connection broke during the call, which may then have been applied. */
    DATABASE_UNAVAILABLE(503),
    /** 502 or 504 instead if the command was sent, and so may have been applied. */
    REDIS_UNAVAILABLE(503),
    DEADLINE(504),
    UPSTREAM_TIMEOUT(504),
    STREAM_SILENT(504);

    private final int status;
    private final String code = name().toLowerCase(Locale.ROOT).replace('_', '-');

    Cause(int status) {
        this.status = status;
    }

    int status() {
        return status;
    }

    public String code() {
        return code;
    }
}
