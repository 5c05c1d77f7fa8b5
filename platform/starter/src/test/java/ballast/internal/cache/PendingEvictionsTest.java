package ballast.internal.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PendingEvictionsTest {

    private static final Duration STALE_FOR = Duration.ofNanos(100);

    @Test
    void aKeyIsBypassedForAsLongAsRedisMayHoldItsOldValue() {
        Random random = new Random(1);
        AtomicLong now = new AtomicLong();
        Map<String, Long> staleUntil = new HashMap<>();
        List<Runnable> acknowledgements = new ArrayList<>();
        PendingEvictions pending = new PendingEvictions(
                key -> {
                    CompletableFuture<Long> sent = new CompletableFuture<>();
                    if (random.nextBoolean()) {
                        staleUntil.remove(key);
                        acknowledgements.add(() -> sent.complete(1L));
                    }
                    return sent;
                },
                4,
                STALE_FOR,
                now::get);
        for (int step = 0; step < 20_000; step++) {
            long time = now.addAndGet(random.nextInt(20));
            int action = random.nextInt(4);
            if (action == 0) {
                String key = "key" + random.nextInt(6);
                staleUntil.put(key, time + STALE_FOR.toNanos());
                pending.failed(key);
            } else if (action == 1) {
                pending.retry();
            } else if (!acknowledgements.isEmpty()) {
                acknowledgements.remove(random.nextInt(acknowledgements.size())).run();
            }
            staleUntil.forEach((key, until) ->
                    assertThat(until <= time || pending.covers(key)).isTrue());
            assertThat(pending.size()).isLessThanOrEqualTo(4);
        }
        now.addAndGet(STALE_FOR.toNanos());
        pending.retry();
        assertThat(pending.covers("key0")).isFalse();
    }

    @Test
    void keysPastTheLimitDoNotTurnTheCacheOff() {
        AtomicLong now = new AtomicLong(-5);
        PendingEvictions pending =
                new PendingEvictions(_ -> CompletableFuture.completedFuture(1L), 200, STALE_FOR, now::get);
        List<String> written =
                IntStream.range(0, 1000).mapToObj(n -> "written" + n).toList();

        written.forEach(key -> pending.unsettled(key, Duration.ofNanos(10)));

        assertThat(written).allMatch(pending::covers);
        assertThat(IntStream.range(0, 100_000)
                        .filter(n -> pending.covers("other" + n))
                        .count())
                .isLessThan(10_000);
        now.addAndGet(10);
        pending.retry();
        assertThat(written).noneMatch(pending::covers);
    }
}
