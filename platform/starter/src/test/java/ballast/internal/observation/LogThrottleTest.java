package ballast.internal.observation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LogThrottleTest {

    @Test
    void theFirstLineGetsThroughAndThenOneEveryTenSeconds() {
        AtomicLong now = new AtomicLong(Long.MAX_VALUE - 1);
        LogThrottle throttle = new LogThrottle(now::get);
        assertThat(IntStream.range(0, 25).filter(_ -> {
                    boolean logged = throttle.tryAcquire();
                    now.addAndGet(Duration.ofSeconds(1).toNanos());
                    return logged;
                }))
                .containsExactly(0, 10, 20);
    }
}
