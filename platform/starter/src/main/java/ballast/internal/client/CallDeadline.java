package ballast.internal.client;

import ballast.internal.core.Cause;
import ballast.internal.core.RequestContext;
import ballast.internal.core.SharedCalls;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import reactor.util.context.ContextView;

/** The time that one call has: its upstream's time-out, or what is left of its request's deadline if that is less. */
final class CallDeadline {
    // Tolerance for the gap between starting a timer and reading the clock.
    private static final Duration CLOCK_SLACK = Duration.ofMillis(5);

    // With less time left, a retry could time out before it was sent, and the upstream would be recorded as
    // unreachable.
    private static final Duration MIN_FOR_RETRY = Duration.ofMillis(60);

    private final long startedAt = System.nanoTime();
    private final Duration timeout;
    private final ContextView context;

    CallDeadline(Duration timeout, ContextView context) {
        this.timeout = timeout;
        this.context = context;
    }

    long elapsedNanos() {
        return System.nanoTime() - startedAt;
    }

    /** The call's total time budget, measured from its start. */
    Duration allowed() {
        RequestContext request = limitingRequest();
        return request == null ? timeout : request.timeLeft().plusNanos(elapsedNanos());
    }

    /** Sets the time-out and priority headers. The request's own timer cancels the call if its deadline comes first. */
    void describeIn(HttpHeaders headers) {
        headers.set(RequestContext.TIMEOUT_HEADER, Long.toString(Math.max(1, left().toMillis())));
        RequestContext request = RequestContext.of(context);
        if (request != null) {
            headers.set(RequestContext.PRIORITY_HEADER, request.priority().code());
        }
    }

    /**
     * Whether the reply is probably server-sent events, whose headers may come only with the first event. A call that
     * does not say is taken for such if it starts a reply that is already streaming its heartbeats.
     */
    boolean awaitsEvents(HttpHeaders headers) {
        String accept = headers.getFirst(HttpHeaders.ACCEPT);
        if (accept != null) {
            return accept.contains(MediaType.TEXT_EVENT_STREAM_VALUE);
        }
        RequestContext request = RequestContext.of(context);
        return request != null && request.isStreaming() && startedAt - request.handlingSince() < timeout.toNanos();
    }

    /** The cause to report when the request could not be sent in time: a slow upload by the caller, or the deadline. */
    Cause causeOfSlowSend() {
        RequestContext request = RequestContext.of(context);
        return request != null && request.isUploading() ? Cause.SLOW_CALLER : Cause.DEADLINE;
    }

    boolean leavesTimeToRetry() {
        return left().compareTo(MIN_FOR_RETRY) > 0;
    }

    private Duration left() {
        return allowed().minusNanos(elapsedNanos());
    }

    /**
     * Whether the deadline was too short even for a healthy upstream: the caller shortened it, or earlier steps used
     * most of it.
     */
    boolean wasTooShort() {
        RequestContext request = limitingRequest();
        return request != null
                && (request.isShortenedByCaller() || allowed().toNanos() < startedAt - request.handlingSince());
    }

    /** Whether the route's own deadline has passed, and this call used most of it. */
    boolean routeRanOut() {
        RequestContext request = limitingRequest();
        return request != null && request.timeLeft().compareTo(CLOCK_SLACK) < 0 && !wasTooShort();
    }

    private @Nullable RequestContext limitingRequest() {
        RequestContext request = SharedCalls.requestOf(context);
        boolean limits = request != null
                && !request.hasEnded()
                && !request.isStreaming()
                && request.timeLeft().plusNanos(elapsedNanos()).compareTo(timeout) < 0;
        return limits ? request : null;
    }
}
