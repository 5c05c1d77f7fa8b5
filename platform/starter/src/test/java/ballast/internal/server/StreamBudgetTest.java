package ballast.internal.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StreamBudgetTest {

    private final List<String> evicted = new ArrayList<>();

    @Test
    void oneCallerGetsSevenEighthsOfTheStreamsOrOfTheMemory() {
        StreamBudget byCount = new StreamBudget(12_000, Long.MAX_VALUE / 8);
        StreamBudget byMemory = new StreamBudget(12_000, 8000);

        assertThat(fill(byCount, "a")).isEqualTo(10_500);
        assertThat(fill(byCount, "b")).isEqualTo(1313);
        // Less the reserve for backlogs.
        assertThat(fill(byMemory, "a")).isEqualTo(689);
        assertThat(fill(byMemory, "b")).isPositive();
    }

    @Test
    void aCallersBacklogsEvictItsOldestAndLeaveRoomForOthers() {
        StreamBudget budget = new StreamBudget(100, 10_000);
        open(budget, "other", "other").setBacklog(100);
        List<StreamBudget.Permit> hog = IntStream.range(0, 10)
                .mapToObj(n -> open(budget, "hog", "hog" + n))
                .toList();

        hog.forEach(permit -> permit.setBacklog(1000));

        assertThat(evicted).containsExactly("hog0", "hog1");
        assertThat(open(budget, "new", "new")).isNotNull();
    }

    @Test
    void aReaderThatFallsBehindDisplacesOneThatHasBeenBehindForLonger() {
        StreamBudget budget = new StreamBudget(100, 3500);
        List<StreamBudget.Permit> readers = IntStream.range(0, 4)
                .mapToObj(n -> open(budget, "" + n, "" + n))
                .toList();
        readers.subList(0, 3).forEach(permit -> permit.setBacklog(1000));
        readers.get(0).setBacklog(0);
        readers.get(0).setBacklog(1000);

        readers.get(3).setBacklog(1000);

        assertThat(evicted).containsExactly("1");
    }

    @Test
    void slowDownloadsThatComeOneByOneAreRefusedAndNotCut() {
        for (boolean oneCaller : List.of(true, false)) {
            StreamBudget budget = new StreamBudget(12_000, 500_000);
            for (int n = 0; n < 1000; n++) {
                StreamBudget.Permit permit = open(budget, oneCaller ? "all" : "" + n, "" + n);
                if (permit != null) {
                    permit.setBacklog(1000);
                }
            }
            assertThat(budget.streams()).isBetween(400, 500);
        }
        assertThat(evicted).isEmpty();
    }

    @Test
    void theBudgetHoldsAndIsAllGivenBack() {
        StreamBudget budget = new StreamBudget(50, 10_000);
        Random random = new Random(1);
        List<StreamBudget.Permit> permits = new ArrayList<>();
        for (int i = 0; i < 10_000; i++) {
            StreamBudget.Permit permit = open(budget, "" + random.nextInt(5), "");
            if (permit != null) {
                permits.add(permit);
            }
            permits.get(random.nextInt(permits.size())).setBacklog(random.nextInt(2) * random.nextLong(12_000));
            if (permits.size() > 40) {
                permits.remove(random.nextInt(permits.size())).dispose();
            }
            assertThat(budget.bytes()).isBetween(0L, 10_000L);
        }
        permits.forEach(StreamBudget.Permit::dispose);
        assertThat(budget.bytes() + budget.streams()).isZero();
    }

    private StreamBudget.Permit open(StreamBudget budget, String caller, String name) {
        return budget.tryOpen(caller, 10, () -> evicted.add(name));
    }

    private int fill(StreamBudget budget, String caller) {
        int opened = 0;
        while (open(budget, caller, "") != null) {
            opened++;
        }
        return opened;
    }

    @Test
    void idleStreamsLeaveRoomForABacklog() {
        StreamBudget budget = new StreamBudget(12_000, 64_000);
        for (int caller = 0; budget.tryOpen("caller" + caller, 10, () -> {}) != null; caller++) {}
        AtomicBoolean evicted = new AtomicBoolean();

        budget.backlogOnly("reader", () -> evicted.set(true)).setBacklog(800);

        assertThat(evicted).isFalse();
    }
}
