package ballast.internal.limit;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class HeavyHittersTest {
    @Test
    void aHeavyCallerStandsOutOfACrowdAndIsForgottenInAMinute() {
        AtomicLong now = new AtomicLong();
        HeavyHitters hitters = new HeavyHitters(now::get);

        for (int n = 0; n < 100_000; n++) {
            hitters.add(n % 10 == 0 ? "heavy" : "caller" + n);
            now.addAndGet(Duration.ofSeconds(40).toNanos() / 100_000);
        }

        assertThat(hitters.top(1000)).hasSizeLessThanOrEqualTo(128);
        assertThat(hitters.top(1).getFirst().name()).isEqualTo("heavy");
        assertThat(hitters.top(1).getFirst().share()).isBetween(0.1 - 1.0 / 64, 0.1);
        now.addAndGet(Duration.ofSeconds(60).toNanos());
        assertThat(hitters.top(1)).isEmpty();
    }
}
