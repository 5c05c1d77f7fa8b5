package ballast.internal.limit;

import static ballast.internal.limit.Shape.p99;
import static ballast.internal.limit.Shape.percent;
import static ballast.internal.limit.Shape.sentBetween;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ballast.internal.core.Priority;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On a simulated event loop, where reading a request and refusing it cost time too. */
class LoopLimiterTest {
    private static final double READ = 10e-6;
    private static final double REFUSE = 15e-6;

    private final SimulatedTime time = new SimulatedTime();
    private final Random random = new Random(1);
    private final List<Request> sockets = new ArrayList<>();
    private final List<Runnable> tasks = new ArrayList<>();
    private final LoopLimiter limiter = new LoopLimiter(Contender.QUEUE_TARGET, 4096, time::nanos, tasks::add);
    private double work;

    @ParameterizedTest
    @CsvSource({
        "100, 1.3, 0.5",
        "100, 10, 5",
        "1000, 1.3, 5",
        "1000, 3, 1",
        "1000, 10, 0.5",
        "5000, 2, 0.5",
        "5000, 4, 5"
    })
    void overloadIsShed(int capacity, double multiple, double patience) {
        List<Request> sent = send(Callers.at(_ -> capacity * multiple, patience), 20);
        run(capacity);

        double left = capacity * (1 - capacity * (multiple - 1) * (READ + REFUSE));
        assertThat(percent(sent, Request.Fate.SERVED) / 100 * sent.size() / 20).isGreaterThan(0.9 * left);
        assertThat(percent(sent, Request.Fate.LOST)).isLessThan(2);
        assertThat(p99(sentBetween(sent, 1, 20))).isLessThan(0.25 + work);
    }

    @ParameterizedTest
    @CsvSource({"100, 0.5, 0.5", "1000, 0.7, 0.5", "5000, 0.3, 0.9"})
    void theBacklogOfAPauseIsServed(int capacity, double load, double pause) {
        List<Request> sent = send(Callers.at(_ -> capacity * load, 5), 12);
        Stream.of(2, 6).forEach(at -> time.after(at, () -> tasks.add(() -> time.advance(pause))));
        run(capacity);

        assertThat(percent(sent, Request.Fate.SERVED)).isEqualTo(100);
    }

    @Test
    void aFloodCostsNeitherAHigherPriorityNorAQuietCaller() {
        send(new Callers("noisy", Priority.NORMAL, _ -> 5000, 1, 0), 10);
        List<Request> sheddable = send(new Callers("quiet", Priority.SHEDDABLE, _ -> 5000, 1, 0), 10);
        List<Request> critical = send(new Callers("noisy", Priority.CRITICAL, _ -> 300, 1, 0), 10);
        List<Request> quiet = send(new Callers("quiet", Priority.NORMAL, _ -> 50, 1, 0), 10);
        run(1000);

        assertThat(percent(critical, Request.Fate.SERVED)).isEqualTo(100);
        assertThat(percent(quiet, Request.Fate.SERVED)).isEqualTo(100);
        assertThat(percent(sheddable, Request.Fate.SERVED)).isLessThan(1);
    }

    @Test
    void aFloodThatTakesMostOfTheLoopToRefuseLeavesAHigherPriorityItsShare() {
        send(new Callers("caller", Priority.SHEDDABLE, _ -> 26_000, 1, 0), 1);
        List<Request> normal = send(Callers.at(_ -> 500, 0.5), 1);
        run(1000);

        assertThat(percent(normal, Request.Fate.SERVED)).isEqualTo(100);
    }

    @Test
    void theBacklogOfAPauseIsServedThoughAHigherPriorityWaitsToo() {
        send(new Callers("checkout", Priority.CRITICAL, _ -> 50, 5, 0), 4);
        List<Request> normal = send(Callers.at(_ -> 550, 5), 4);
        time.after(2, () -> tasks.add(() -> time.advance(0.3)));
        run(1000);

        assertThat(percent(normal, Request.Fate.SERVED)).isEqualTo(100);
    }

    @Test
    void slowHandlersDoNotMakeWaitsEndless() {
        List<Request> sent = send(Callers.at(_ -> 10, 60), 60);
        run(5);

        assertThat(sent).allSatisfy(request -> assertThat(request.latency()).isLessThan(4));
    }

    @Test
    void anErrorInOneRequestDoesNotStopTheQueue() {
        assertThat(limiter.hasTime()).isTrue();
        List<String> admitted = new ArrayList<>();
        for (String caller : List.of("broken", "next")) {
            limiter.enqueue(new LoopLimiter.Ticket() {
                @Override
                public Priority priority() {
                    return Priority.NORMAL;
                }

                @Override
                public String caller() {
                    return caller;
                }

                @Override
                public void admit() {
                    if (caller.equals("broken")) {
                        throw new StackOverflowError();
                    }
                    admitted.add(caller);
                }

                @Override
                public void refuse() {}
            });
        }

        assertThatThrownBy(() -> drain(tasks).forEach(Runnable::run)).isInstanceOf(StackOverflowError.class);
        drain(tasks).forEach(Runnable::run);
        assertThat(admitted).containsExactly("next");
    }

    private List<Request> send(Callers callers, double seconds) {
        return callers.send(time, random, seconds, sockets::add);
    }

    private void run(int capacity) {
        work = 1.0 / capacity - READ;
        while (!sockets.isEmpty() || !tasks.isEmpty() || time.step()) {
            drain(sockets).forEach(this::read);
            drain(tasks).forEach(Runnable::run);
        }
    }

    private static <T> List<T> drain(List<T> list) {
        List<T> ready = List.copyOf(list);
        list.clear();
        return ready;
    }

    private void read(Request request) {
        time.advance(READ);
        var ticket = new LoopLimiter.Ticket() {
            @Override
            public Priority priority() {
                return request.from.priority();
            }

            @Override
            public String caller() {
                return request.from.name();
            }

            @Override
            public void admit() {
                time.advance(work);
                request.end(Request.Fate.SERVED);
            }

            @Override
            public void refuse() {
                time.advance(REFUSE);
                request.end(Request.Fate.REFUSED);
            }
        };
        if (limiter.hasTime()) {
            ticket.admit();
        } else if (limiter.turnsAway(ticket.priority(), ticket.caller())) {
            ticket.refuse();
        } else {
            request.onHangUp = () -> tasks.add(() -> limiter.abandon(ticket));
            limiter.enqueue(ticket);
        }
    }
}
