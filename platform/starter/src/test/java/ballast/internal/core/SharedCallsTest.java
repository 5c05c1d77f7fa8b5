package ballast.internal.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

class SharedCallsTest {

    @Test
    void aCallRunsOnceAndForAsLongAsAnyoneWaits() {
        Random random = new Random(1);
        SharedCalls<String, Integer> calls = new SharedCalls<>();
        for (int round = 0; round < 1000; round++) {
            Sinks.One<Integer> source = Sinks.one();
            List<CompletableFuture<Integer>> waiting = new ArrayList<>();
            for (int step = random.nextInt(12); step >= 0; step--) {
                if (waiting.isEmpty() || random.nextBoolean()) {
                    waiting.add(calls.join("key", source::asMono, value -> Mono.empty())
                            .toFuture());
                } else {
                    waiting.remove(random.nextInt(waiting.size())).cancel(true);
                }
                assertThat(source.currentSubscriberCount()).isEqualTo(waiting.isEmpty() ? 0 : 1);
            }
            source.tryEmitValue(round);
            for (CompletableFuture<Integer> caller : waiting) {
                assertThat(caller).isCompletedWithValue(round);
            }
            assertThat(calls.size()).isZero();
        }
    }

    @Test
    void callersThatJoinFromManyThreadsAtOnceAreAllAnswered() {
        SharedCalls<Integer, Integer> calls = new SharedCalls<>();
        List<Boolean> right = Flux.range(0, 20_000)
                .flatMap(
                        n -> calls.join(
                                        n % 3,
                                        () -> Mono.just(n % 3).publishOn(Schedulers.single()),
                                        value -> Mono.empty())
                                .map(value -> value == n % 3)
                                .subscribeOn(Schedulers.parallel()),
                        64)
                .collectList()
                .block();
        assertThat(right).hasSize(20_000).containsOnly(true);
        assertThat(calls.size()).isZero();
    }
}
