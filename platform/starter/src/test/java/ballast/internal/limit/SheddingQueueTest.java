package ballast.internal.limit;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import ballast.internal.core.Pressure;
import ballast.internal.core.Priority;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SheddingQueueTest {

    private static final Server HEALTHY = new FixedServer(false, false, Double.POSITIVE_INFINITY, 0);
    private static final Server SATURATED = new FixedServer(true, true, 100, 0);

    private record FixedServer(boolean isSaturated, boolean mayBeOverloaded, double maxRate, int inProgress)
            implements Server {}

    private record Queued(int id, String caller, long earlierWait, Pressure earlierPressure, IntConsumer onRefusal)
            implements Waiter {
        @Override
        public Priority priority() {
            return Priority.NORMAL;
        }

        @Override
        public void refuse() {
            onRefusal.accept(id);
        }
    }

    private final List<Integer> refused = new ArrayList<>();
    private final List<Queued> added = new ArrayList<>();
    private SheddingQueue<Queued> queue = new SheddingQueue<>(Duration.ofMillis(50), 1000);
    private long earlierWait;
    private Pressure earlierPressure = Pressure.NONE;
    private long now = SECONDS.toNanos(100);

    @Test
    void aBurstIsServedInFullAndInOrder() {
        add(1000, "a");
        pass(100, HEALTHY);

        assertThat(serveAll()).isSorted().hasSize(1000);
        assertThat(refused).isEmpty();
    }

    @Test
    void aFullQueueRefusesTheOldestWaiterOfTheNoisiestCaller() {
        add(1, "quiet");
        add(1000, "noisy");

        assertThat(refused).containsExactly(1);
    }

    @ParameterizedTest
    @CsvSource({"100, 512", "400, 600", "10000, 1000"})
    void itHoldsASecondAndAHalfOfWorkWithinBounds(double rate, int fits) {
        queue.shed(now, new FixedServer(true, true, rate, 0));
        add(fits + 1, "a");

        assertThat(refused).containsExactly(0);
    }

    @Test
    void aGrowingBacklogIsServedNewestFirstOnlyIfTheServerMayBeOverloaded() {
        add(3, "a");

        assertThat(queue.serve(now, SATURATED).id()).isEqualTo(2);
        assertThat(queue.serve(now, HEALTHY).id()).isZero();
    }

    @Test
    void aBacklogThatIsClearingIsServedInOrder() {
        add(100, "a");
        for (int tick = 0; tick < 12; tick++) {
            queue.serve(now, HEALTHY);
            pass(100, SATURATED);
        }

        assertThat(queue.serve(now, SATURATED).id()).isEqualTo(12);
    }

    @Test
    void nobodyWaitsLongerThanTwoSeconds() {
        add(1, "a");
        pass(2000, HEALTHY);
        assertThat(queue.longestWait(now)).isEqualTo(SECONDS.toNanos(2));

        pass(100, HEALTHY);

        assertThat(refused).containsExactly(0);
        assertThat(queue.longestWait(now)).isZero();
    }

    @Test
    void aPauseOfTheJvmRefusesNobody() {
        add(1, "a");
        now += SECONDS.toNanos(3);
        queue.shed(now, HEALTHY);

        assertThat(serveAll()).containsExactly(0);
    }

    @ParameterizedTest
    @CsvSource({"3, 0, 300, 26", "2, 0, 300, 0", "3, 0, 200, 0", "3, 290, 10, 26"})
    void threeCallersThatGiveUpAfterALongWaitHalveTheQueueAndStartTheShedding(
            int gone, int waitedEarlier, int waited, int refusals) {
        earlierWait = MILLISECONDS.toNanos(waitedEarlier);
        add(50, "a");
        pass(waited, HEALTHY);
        added.subList(0, gone).forEach(waiter -> queue.abandon(waiter, now));
        queue.shed(now, HEALTHY);

        add(1, "a");

        assertThat(refused).hasSize(refusals);
    }

    @Test
    void neitherFurtherHangUpsNorThoseAfterAPauseHalveTheQueue() {
        add(100, "a");
        now += SECONDS.toNanos(1);
        for (int first = 0; first < 6; first += 3) {
            added.subList(first, first + 3).forEach(waiter -> queue.abandon(waiter, now));
            queue.shed(now, HEALTHY);
            now += SECONDS.toNanos(1) * 6 / 10;
        }

        assertThat(refused).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"SHEDDING, 300, true, 26", "SHEDDING, 300, false, 0", "SHEDDING, 200, true, 0", "BACKLOG, 300, true, 0"
    })
    void aSuspectServersLongQueueShedsOnceTheQueueBeforeItDoes(
            Pressure pressure, int waited, boolean suspect, int refusals) {
        add(1, "quiet");
        add(50, "a");
        pass(waited, HEALTHY);

        earlierPressure = pressure;
        add(1, "a");
        queue.shed(now, suspect ? SATURATED : HEALTHY);

        assertThat(refused).hasSize(refusals).doesNotContain(0);
    }

    @Test
    void itTellsLaterQueuesOfItsState() {
        add(1, "a");
        assertThat(queue.pressure(now)).isEqualTo(Pressure.NONE);
        pass(100, HEALTHY);
        assertThat(queue.pressure(now)).isEqualTo(Pressure.BACKLOG);
        startShedding();
        serveAll();
        assertThat(queue.pressure(now)).isEqualTo(Pressure.SHEDDING);
        pass(1000, HEALTHY);
        assertThat(queue.pressure(now)).isEqualTo(Pressure.NONE);
    }

    @ParameterizedTest
    @CsvSource({"1, 8", "20, 20"})
    void sheddingCutsTheQueueDownToOneBatch(int batch, int length) {
        queue.keepAtLeast(batch);
        startShedding();

        assertThat(serveAll()).isSorted().hasSize(length);
    }

    @Test
    void whileSheddingOnlyTheNoisiestCallerIsTurnedAwayEarly() {
        startShedding();

        assertThat(queue.turnsAway("a", now)).isTrue();
        assertThat(queue.turnsAway("b", now)).isFalse();
        queue.serve(now, HEALTHY);
        assertThat(queue.turnsAway("a", now)).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"900, 12", "1000, 0"})
    void sheddingEndsAfterASecondWithNoRefusal(int quiet, int refusals) {
        startShedding();
        serveAll();
        refused.clear();
        pass(quiet, HEALTHY);

        add(20, "a");

        assertThat(refused).hasSize(refusals);
    }

    @ParameterizedTest
    @CsvSource({"true, 8", "false, 20"})
    void aQueueThatKeepsOverflowingShedsOnlyIfTheServerIsSaturated(boolean saturated, int length) {
        queue = new SheddingQueue<>(Duration.ofMillis(50), 20);
        for (int tick = 0; tick < 15; tick++) {
            add(21, "a");
            now += MILLISECONDS.toNanos(100);
            add(1, "a");
            queue.shed(now, saturated ? SATURATED : HEALTHY);
        }

        assertThat(serveAll()).hasSize(length);
    }

    @Test
    void whileSheddingItKeepsWhatIsServedInTheTargetTime() {
        startShedding();
        for (int tick = 0; tick < 15; tick++) {
            for (int n = 0; n < 41; n++) {
                add(2, "a");
                queue.serve(now, SATURATED);
            }
            pass(100, SATURATED);
        }
        add(10, "a");

        // 410 a second, for 50 ms.
        assertThat(serveAll()).hasSize(20);
    }

    @ParameterizedTest
    @CsvSource({"true, 12, 8", "false, 9, 8", "false, 10, 28"})
    void refusalsAloneKeepItSheddingOnlyIfTheServerIsSaturated(boolean saturated, int ticks, int length) {
        startShedding();
        for (int tick = 0; tick < ticks; tick++) {
            add(5, "a");
            pass(100, saturated ? SATURATED : HEALTHY);
        }
        add(20, "a");

        assertThat(serveAll()).hasSize(length);
    }

    private void startShedding() {
        add(50, "a");
        pass(300, HEALTHY);
        added.subList(0, 3).forEach(waiter -> queue.abandon(waiter, now));
        queue.shed(now, HEALTHY);
        add(50, "a");
    }

    private void add(int count, String caller) {
        for (int n = 0; n < count; n++) {
            added.add(new Queued(added.size(), caller, earlierWait, earlierPressure, refused::add));
            queue.add(added.getLast(), now);
        }
    }

    private void pass(int millis, Server server) {
        for (int passed = 0; passed < millis; passed += 100) {
            now += MILLISECONDS.toNanos(100);
            queue.shed(now, server);
        }
    }

    private List<Integer> serveAll() {
        List<Integer> served = new ArrayList<>();
        while (!queue.isEmpty()) {
            served.add(queue.serve(now, HEALTHY).id());
        }
        return served;
    }
}
