package ballast.internal.client;

import ballast.internal.core.Cause;
import ballast.internal.core.Problem;
import ballast.internal.core.Problems;
import io.netty.channel.ConnectTimeoutException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What ended a call, or one attempt of it. {@link Outcome#of} decides what that means. */
sealed interface Ending {
    /** The reply was read or discarded. */
    record Completed() implements Ending {}

    /** The connection could not be made, broke, or carried something that is not HTTP. */
    record ConnectionFailed(Throwable error) implements Ending {}

    /** The upstream used up the time that it had. */
    record TimedOut(Duration limit) implements Ending {}

    /** The upstream answered 504 to a call that was left too little time. */
    record DeadlineTooShort() implements Ending {}

    /** The reply could not be decoded, or was empty where a value was due. */
    record Unreadable(@Nullable Throwable error) implements Ending {}

    record Oversized(long limit) implements Ending {}

    /** This service failed to produce the request, so the upstream never got all of it. */
    record RequestFailed(Throwable error) implements Ending {}

    /** This service refused or gave up the call, for a reason of its own. */
    record Aborted(Problem why) implements Ending {}

    /** A description that is safe to show to a caller. Null if nothing went wrong. */
    default @Nullable Problem describe(String upstream) {
        return switch (this) {
            case Completed _ -> null;
            case ConnectionFailed(ConnectTimeoutException error) ->
                problem(Cause.UPSTREAM_TIMEOUT, upstream, "did not accept a connection in time", error);
            case ConnectionFailed(Throwable error) ->
                problem(Cause.UPSTREAM_FAILED, upstream, "could not be reached, or broke off its reply", error);
            case TimedOut(Duration limit) ->
                problem(Cause.UPSTREAM_TIMEOUT, upstream, "did not answer within " + limit.toMillis() + " ms", null);
            case DeadlineTooShort _ ->
                problem(
                        Cause.DEADLINE,
                        upstream,
                        "could not answer in what was left of the deadline",
                        new Problem(Cause.CALLER_DEADLINE, "The caller may have shortened it."));
            case Unreadable unreadable ->
                problem(Cause.UPSTREAM_FAILED, upstream, "sent an empty or unreadable reply", unreadable.error());
            case Oversized(long limit) ->
                problem(Cause.UPSTREAM_FAILED, upstream, "sent a reply larger than " + limit + " bytes", null);
            case RequestFailed(Throwable error) -> Problems.of(error);
            case Aborted(Problem why) -> why;
        };
    }

    private static Problem problem(Cause cause, String upstream, String what, @Nullable Throwable origin) {
        return new Problem(cause, "The " + upstream + " service " + what + ".", origin);
    }
}
