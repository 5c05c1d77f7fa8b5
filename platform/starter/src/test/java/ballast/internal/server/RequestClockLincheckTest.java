package ballast.internal.server;

import ballast.internal.core.Cause;
import ballast.internal.core.Priority;
import ballast.internal.core.Problem;
import ballast.internal.core.Race;
import ballast.internal.core.RequestContext;
import ballast.internal.runtime.ManualLoop;
import io.opentelemetry.context.Context;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("lincheck")
class RequestClockLincheckTest {

    private static final Duration DEADLINE = Duration.ofSeconds(5);
    private static final RouteLimits LIMITS =
            new RouteLimits(DEADLINE, 0, Duration.ofSeconds(20), Priority.NORMAL, false);

    private static final class Scenario {
        final ManualLoop loop = new ManualLoop();
        final RequestClock clock = new RequestClock(
                loop, new RequestContext(Context.root(), null, null), DEADLINE, LIMITS, Duration.ofSeconds(30));
        volatile Cause cause;
        volatile boolean claimed;

        Scenario() {
            clock.expiry().subscribe(null, error -> cause = ((Problem) error).reason());
        }
    }

    @Test
    void eitherTheReplyOrTheDeadlineClaimsTheResponse() {
        Race.check(50, () -> {
            Scenario s = new Scenario();
            s.clock.startDeadline();

            Race.run(s, () -> s.loop.advance(DEADLINE), () -> s.claimed = s.clock.replying());

            Race.require(s.cause == (s.claimed ? null : Cause.DEADLINE), "Both claimed it, or neither.");
        });
    }

    @Test
    void anUploadThatEndsAtItsTimeLimitIsSlowOrGetsItsWholeDeadline() {
        Duration upload = Duration.ofSeconds(1);
        Race.check(50, () -> {
            Scenario s = new Scenario();
            s.clock.startUpload();
            s.loop.advance(LIMITS.bodyTimeout().minus(upload));

            Race.run(s, () -> s.loop.advance(upload), s.clock::startDeadline);

            Race.require(s.cause == null || s.cause == Cause.SLOW_CALLER, "The deadline passed as it began.");
        });
    }
}
