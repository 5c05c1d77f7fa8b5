package ballast.internal.runtime;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import ballast.internal.settings.ThreadSettings;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.Binder;

class LoopWatchdogTest {

    private final ManualLoop loop = new ManualLoop();
    private final SimpleMeterRegistry registry = new SimpleMeterRegistry();
    private long millis;

    @AutoClose
    private final LoopWatchdog watchdog = new LoopWatchdog(
            new RequestLoops(_ -> loop.asGroup()),
            new Binder().bindOrCreate("none", ThreadSettings.class),
            registry,
            () -> MILLISECONDS.toNanos(millis));

    /** The loop answers one ping, which names its thread, and leaves the next waiting. */
    @BeforeEach
    void stall() {
        watchdog.tick();
        loop.advance(Duration.ZERO);
        watchdog.tick();
    }

    @Test
    void aStallIsReportedWithItsThreadsStack() {
        tickAt(499);
        assertThat(watchdog.lastStall()).isNull();

        tickAt(500);

        assertThat(watchdog.lastStall().millis()).isEqualTo(500);
        assertThat(watchdog.lastStall().thread())
                .isEqualTo(Thread.currentThread().getName());
        assertThat(watchdog.lastStall().stack()).anyMatch(frame -> frame.contains("tickAt"));
    }

    @Test
    void aLoopIsReportedAtMostOnceInFiveSeconds() {
        tickAt(500);
        tickAt(5499);
        assertThat(registry.counter("ballast.loop.stalls").count()).isOne();

        tickAt(5500);
        assertThat(registry.counter("ballast.loop.stalls").count()).isEqualTo(2);
    }

    @Test
    void aLoopIsStuckFromThirtySecondsUntilItAnswers() {
        tickAt(29_999);
        assertThat(watchdog.anyLoopStuck()).isFalse();
        tickAt(30_000);
        assertThat(watchdog.anyLoopStuck()).isTrue();
        assertThat(registry.get("ballast.loop.blocked").timeGauge().value(SECONDS))
                .isEqualTo(30);

        loop.advance(Duration.ZERO);

        assertThat(watchdog.anyLoopStuck()).isFalse();
        assertThat(registry.get("ballast.loop.delay").timer().totalTime(SECONDS))
                .isEqualTo(30);
    }

    private void tickAt(long time) {
        millis = time;
        watchdog.tick();
    }
}
