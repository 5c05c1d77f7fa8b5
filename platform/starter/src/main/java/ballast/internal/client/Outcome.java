package ballast.internal.client;

import ballast.internal.core.Cause;
import ballast.internal.core.Problem;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Classifies how a call ended. The breaker, retries, metrics, alerts and cache eviction all read this, and decide
 * nothing for themselves.
 *
 * @param problem null if the upstream gave a proper answer, which a 404 is
 * @param mayStillBeApplied whether the upstream could yet carry out a write that this service no longer waits for
 * @param mayHaveBeenApplied whether it may have carried out the write, or may yet
 */
record Outcome(
        @Nullable Problem problem,
        BreakerEffect breaker,
        boolean retryable,
        boolean mayStillBeApplied,
        boolean mayHaveBeenApplied) {
    // Worth retrying, since another instance may answer. A 500 would most likely recur.
    private static final Set<Integer> TRANSIENT = Set.of(502, 503, 504);
    // The work was queued, or a gateway stopped waiting for a server that may carry on.
    private static final Set<Integer> NOT_FINAL = Set.of(202, 502, 504);

    enum Safety {
        /** The call changes nothing. */
        READ,
        /** The upstream applies it once, however often it is sent. */
        IDEMPOTENT_WRITE,
        WRITE
    }

    enum BreakerEffect {
        SUCCESS,
        /** A failure that may be specific to the requested record or to the caller. */
        FAILURE,
        /** A 503 with no Retry-After: the upstream is down, or sheds load without saying so. */
        UNAVAILABLE,
        /** The call never reached the upstream, so the failure is not specific to this call. */
        UNREACHABLE,
        IGNORED
    }

    /**
     * @param status the reply's, if the call got as far as {@link Phase#READING}
     * @param retryAfter the wait that the reply asks for, if any
     */
    static Outcome of(
            String upstream, Safety safety, Phase phase, int status, @Nullable Duration retryAfter, Ending ending) {
        boolean replied = phase == Phase.READING;
        boolean sent = phase != Phase.CONNECTING && !(ending instanceof Ending.RequestFailed);
        boolean repeatable = safety != Safety.WRITE;
        boolean written = safety != Safety.READ && sent;
        boolean pending = written && (!replied || NOT_FINAL.contains(status));
        if (replied && status >= 300 && status != 304 && !(ending instanceof Ending.DeadlineTooShort)) {
            // The status decides the outcome, even if the body failed.
            return ofStatus(upstream, status, retryAfter, repeatable, pending, written);
        }
        Problem problem = ending.describe(upstream);
        BreakerEffect breaker = switch (ending) {
            case Ending.Completed _ -> BreakerEffect.SUCCESS;
            case Ending.ConnectionFailed _, Ending.TimedOut _, Ending.Unreadable _ ->
                sent ? BreakerEffect.FAILURE : BreakerEffect.UNREACHABLE;
            // Ignored by the breaker: none shows an unhealthy upstream, and a caller could trigger each of them.
            case Ending.DeadlineTooShort _, Ending.Oversized _, Ending.RequestFailed _, Ending.Aborted _ ->
                BreakerEffect.IGNORED;
        };
        return new Outcome(
                problem,
                breaker,
                repeatable && !replied && ending instanceof Ending.ConnectionFailed,
                pending,
                written);
    }

    private static Outcome ofStatus(
            String upstream,
            int status,
            @Nullable Duration retryAfter,
            boolean repeatable,
            boolean pending,
            boolean written) {
        Problem problem = Problem.ofUpstreamStatus(upstream, status, retryAfter, null);
        if (problem.reason() == Cause.UPSTREAM_DECLINED) {
            return new Outcome(null, BreakerEffect.SUCCESS, false, pending, false);
        }
        // A 4xx is about this call or its credentials, and an upstream that throttles is protecting itself already.
        boolean ignored = status / 100 == 4 || problem.reason() == Cause.UPSTREAM_THROTTLED;
        BreakerEffect failure = status == 503 ? BreakerEffect.UNAVAILABLE : BreakerEffect.FAILURE;
        // A reply with Retry-After is not retried: the wait is whole seconds, too long for a request's deadline.
        boolean retryable = repeatable && TRANSIENT.contains(status) && retryAfter == null;
        return new Outcome(problem, ignored ? BreakerEffect.IGNORED : failure, retryable, pending, written && !ignored);
    }

    /** An earlier attempt may be applied whatever became of the last. */
    Outcome after(@Nullable Outcome earlier) {
        return earlier == null
                ? this
                : new Outcome(
                        problem,
                        breaker,
                        retryable,
                        mayStillBeApplied || earlier.mayStillBeApplied,
                        mayHaveBeenApplied || earlier.mayHaveBeenApplied);
    }
}
