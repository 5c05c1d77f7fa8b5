package ballast.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class LoopHeartbeatTest {

    @Test
    void aBusyLoopShowsProgressAndAStuckOneNone() {
        Deque<Runnable> loop = new ArrayDeque<>();
        AtomicLong nanos = new AtomicLong();
        LoopHeartbeat pulse = new LoopHeartbeat(loop::add, nanos::get, delay -> {});
        pulse.ping();
        loop.remove().run();

        pulse.ping();
        nanos.set(100);
        assertThat(pulse.withoutProgress()).hasNanos(100);
        LoopHeartbeat.progress();
        nanos.set(130);
        assertThat(pulse.withoutProgress()).hasNanos(30);
        assertThat(pulse.delay()).hasNanos(130);
        loop.remove().run();
        assertThat(pulse.delay()).isZero();
    }
}
