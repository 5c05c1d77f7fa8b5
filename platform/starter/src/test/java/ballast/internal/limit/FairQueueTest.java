package ballast.internal.limit;

import static org.assertj.core.api.Assertions.assertThat;

import ballast.internal.core.Priority;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FairQueueTest {
    private record Item(String caller, int number) implements Waiter {
        @Override
        public Priority priority() {
            return Priority.NORMAL;
        }

        @Override
        public void refuse() {}
    }

    @ParameterizedTest
    @CsvSource({"1", "10", "100"})
    void aQuietCallerLosesNothingToAnyNumberOfNoisyOnes(int noisy) {
        FairQueue<Item> queue = new FairQueue<>();
        Random random = new Random(noisy);
        Map<String, Integer> served = new HashMap<>();
        int waiting = 0;

        for (int n = 0; n < 200_000; n++) {
            // The first noisy caller sends half of all that they do, and one request in four can be served.
            queue.add(new Item(
                    n % 2000 == 1999 ? "quiet" : "noisy" + (random.nextBoolean() ? 0 : random.nextInt(noisy)), n));
            waiting++;
            if (n % 4 == 0) {
                served.merge(queue.serve(false).caller(), 1, Integer::sum);
                waiting--;
            }
            for (; waiting > 8; waiting--) {
                Item dropped = queue.leastDeserving();
                assertThat(dropped.caller()).isNotEqualTo("quiet");
                queue.remove(dropped);
            }
        }

        assertThat(served.get("noisy0")).isBetween(40_000 / noisy, 75_000 / noisy);
    }
}
