package ballast.internal.limit;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import ballast.internal.core.Priority;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RouteLimiterTest {

    // What a route admits before anything is known of it.
    private static final int COLD_LIMIT = 30;

    private final List<String> events = new ArrayList<>();
    private final Queue<Runnable> ticks = new ArrayDeque<>();
    private long now = SECONDS.toNanos(100);
    private final RouteLimiter limiter =
            new RouteLimiter(Duration.ofMillis(50), Priority.NORMAL, 400, () -> now, ticks::add);
    private final List<Named> running = new ArrayList<>();

    private final class Named extends RouteLimiter.Ticket {
        private final String name;
        private final Priority priority;

        Named(String name, Priority priority) {
            this.name = name;
            this.priority = priority;
        }

        @Override
        public Priority priority() {
            return priority;
        }

        @Override
        public String caller() {
            return name;
        }

        @Override
        protected void admit() {
            events.add(name + " admitted");
        }

        @Override
        public void refuse() {
            events.add(name + " refused");
        }
    }

    @BeforeEach
    void takeEveryPermit() {
        for (int n = 0; n < COLD_LIMIT; n++) {
            running.add(new Named("running", Priority.NORMAL));
            assertThat(limiter.enter(running.getLast())).isTrue();
        }
    }

    @Test
    void aPermitThatIsGivenBackTwiceAdmitsOneWaiter() {
        queue("a", Priority.NORMAL);
        queue("b", Priority.NORMAL);
        assertThat(events).isEmpty();

        leave(running.getFirst());
        leave(running.getFirst());

        assertThat(events).containsExactly("a admitted");
    }

    @Test
    void aWaiterThatHasLeftIsNeverCalledBack() {
        leave(queue("gone", Priority.NORMAL));
        queue("next", Priority.NORMAL);

        running.forEach(this::leave);

        assertThat(events).containsExactly("next admitted");
    }

    @Test
    void higherPrioritiesGoFirst() {
        queue("sheddable", Priority.SHEDDABLE);
        queue("normal", Priority.NORMAL);
        queue("critical", Priority.CRITICAL);

        running.forEach(this::leave);

        assertThat(events).containsExactly("critical admitted", "normal admitted", "sheddable admitted");
    }

    @Test
    void aNewcomerDoesNotOvertakeTheQueue() {
        queue("first", Priority.NORMAL);
        now += MILLISECONDS.toNanos(501);

        queue("second", Priority.NORMAL);

        assertThat(events).containsExactly("first admitted", "second admitted");
    }

    @Test
    void sheddableRequestsGetAQuarterOfTheQueue() {
        for (int n = 0; n < 101; n++) {
            queue("a", Priority.SHEDDABLE);
        }

        assertThat(events).containsExactly("a refused");
    }

    @Test
    void oneTickIsPendingForAsLongAsRequestsWait() {
        assertThat(ticks).isEmpty();
        queue("a", Priority.NORMAL);
        queue("b", Priority.NORMAL);

        tickFor(500);
        assertThat(events).isEmpty();
        tickFor(10);

        assertThat(events).containsExactly("a admitted", "b admitted");
        assertThat(ticks).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"NORMAL, 100", "SHEDDABLE, 25"})
    void withNoSignOfSaturationABurstIsDelayedOnlyBriefly(Priority priority, int admitted) {
        for (int n = 0; n < admitted; n++) {
            queue("a", priority);
        }

        tickFor(620);
        assertThat(events).hasSizeLessThan(admitted);
        tickFor(10);
        assertThat(events).hasSize(admitted).containsOnly("a admitted");
    }

    /** Only a quick route delays a burst, which shows what latency it was told of. */
    @ParameterizedTest
    @CsvSource({"20, true", "10000, false"})
    void timeThatWasTheCallersDoingIsNotTheRoutesLatency(long maxMillis, boolean delayed) {
        now += MILLISECONDS.toNanos(600);
        running.forEach(ticket -> limiter.leave(ticket, RouteLimiter.Result.SERVED, MILLISECONDS.toNanos(maxMillis)));

        for (int n = 0; n < 100; n++) {
            limiter.enter(new Named("a", Priority.NORMAL));
        }

        assertThat(ticks).hasSize(delayed ? 1 : 0);
    }

    private Named queue(String name, Priority priority) {
        Named ticket = new Named(name, priority);
        assertThat(limiter.enter(ticket)).isFalse();
        return ticket;
    }

    private void leave(Named ticket) {
        limiter.leave(ticket, RouteLimiter.Result.SERVED, Long.MAX_VALUE);
    }

    private void tickFor(int millis) {
        for (long passed = 0; passed < millis; passed += RouteLimiter.TICK.toMillis()) {
            assertThat(ticks).hasSize(1);
            now += RouteLimiter.TICK.toNanos();
            ticks.remove().run();
        }
    }
}
