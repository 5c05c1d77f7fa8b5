package ballast.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class LoopTimerTest {

    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final Duration MINUTE = Duration.ofMinutes(1);

    private final ManualLoop loop = new ManualLoop();
    private int fired;
    private final LoopTimer timer = new LoopTimer(loop, () -> fired++);

    @Test
    void firesOnceWhenDue() {
        timer.setIn(SECOND);

        assertFiresIn(SECOND);
        loop.advance(MINUTE);
        assertThat(fired).isOne();
    }

    @Test
    void movingItLaterSchedulesNothing() {
        timer.setIn(SECOND);
        timer.setIn(SECOND);
        timer.setIn(MINUTE);

        assertThat(loop.timersScheduled()).isOne();
        assertFiresIn(MINUTE);
    }

    @Test
    void movingItEarlierReplacesTheScheduledTask() {
        timer.setIn(MINUTE);
        timer.setIn(SECOND);

        assertThat(loop.pendingTimers()).isOne();
        assertFiresIn(SECOND);
    }

    @Test
    void aPausedTimerWaitsToBeSetAgain() {
        timer.setIn(SECOND);
        timer.pause();
        loop.advance(MINUTE);
        timer.setIn(SECOND);

        assertFiresIn(SECOND);
    }

    @Test
    void aDisposedTimerCannotBeSetAgain() {
        timer.setIn(MINUTE);
        timer.dispose();
        timer.pause();
        timer.setIn(SECOND);

        assertThat(loop.pendingTimers()).isZero();
    }

    @Test
    void anyChangeWithdrawsAFiring() {
        for (Runnable change : List.<Runnable>of(() -> timer.setIn(MINUTE), timer::pause, timer::dispose)) {
            timer.setIn(SECOND);
            loop.advance(SECOND);
            assertThat(timer.hasFired()).isTrue();

            change.run();

            assertThat(timer.hasFired()).isFalse();
        }
    }

    private void assertFiresIn(Duration time) {
        loop.advance(time.minusNanos(1));
        assertThat(fired).isZero();
        loop.advance(Duration.ofNanos(1));
        assertThat(fired).isOne();
    }
}
