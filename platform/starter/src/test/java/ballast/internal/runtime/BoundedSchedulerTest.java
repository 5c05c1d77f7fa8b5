package ballast.internal.runtime;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.test.scheduler.VirtualTimeScheduler;

/** Tasks only record what they see, since the pool would catch a failed assertion. */
class BoundedSchedulerTest {

    private final Deque<Runnable> threads = new ArrayDeque<>();
    private final VirtualTimeScheduler clock = VirtualTimeScheduler.create();
    private final BoundedScheduler pool = new BoundedScheduler("test", 2, 3, threads::add, clock);
    private final List<Object> seen = new ArrayList<>();

    @Test
    void anyMixOfRunningAndCancellingKeepsTheCountAndTheOrder() {
        Random random = new Random(1);
        Map<Integer, Disposable> waiting = new TreeMap<>();
        int refusals = 0;
        for (int step = 0; step < 10_000; step++) {
            int id = step;
            Runnable task = () -> seen.add(id);
            int action = random.nextInt(10);
            if (action == 0) {
                assertThat(run()).isEqualTo(List.copyOf(waiting.keySet()));
                waiting.clear();
            } else if (action < 3 && !waiting.isEmpty()) {
                waiting.remove(List.copyOf(waiting.keySet()).get(random.nextInt(waiting.size())))
                        .dispose();
            } else if (waiting.size() == 5) {
                refusals++;
                assertThatThrownBy(() -> pool.createWorker().schedule(task))
                        .isInstanceOf(RejectedExecutionException.class);
            } else if (random.nextBoolean()) {
                waiting.put(id, pool.schedule(task));
            } else {
                Scheduler.Worker worker = pool.createWorker();
                worker.schedule(task);
                waiting.put(id, worker);
            }
            assertThat(pool.waiting()).isEqualTo(waiting.size());
            assertThat(threads).hasSizeLessThanOrEqualTo(2);
        }
        assertThat(pool.refused()).isPositive().isEqualTo(refusals);
    }

    @Test
    void aFreeThreadTakesOtherWorkersTasksButNotThoseOfOneThatIsRunning() {
        Scheduler.Worker worker = pool.createWorker();
        worker.schedule(() -> {
            threads.remove().run();
            seen.add("large");
        });
        worker.schedule(() -> seen.add("after large"));
        pool.schedule(() -> seen.add("small"));
        assertThat(run()).containsExactly("small", "large", "after large");
    }

    @Test
    void timersFireInAFullPoolAndCanBeCancelled() {
        IntStream.range(0, 5).forEach(_ -> pool.schedule(() -> {}));
        pool.schedule(() -> seen.add("due"), 2, SECONDS);
        pool.schedule(() -> seen.add("cancelled"), 1, SECONDS).dispose();
        Scheduler.Worker worker = pool.createWorker();
        worker.schedule(() -> seen.add("disposed"), 1, SECONDS);
        worker.dispose();
        clock.advanceTimeBy(Duration.ofSeconds(2));
        assertThat(run()).containsExactly("due");
        assertThatThrownBy(() -> worker.schedule(() -> {})).isInstanceOf(RejectedExecutionException.class);
    }

    @Test
    void aPeriodicTaskKeepsItsRate() {
        Disposable ticks = pool.schedulePeriodically(() -> seen.add("tick"), 1, 2, SECONDS);
        assertThat(run()).isEmpty();
        clock.advanceTimeBy(Duration.ofSeconds(6));
        assertThat(run()).as("those of 1, 3 and 5 s").hasSize(3);
        clock.advanceTimeBy(Duration.ofSeconds(1));
        assertThat(run()).hasSize(1);
        ticks.dispose();
        clock.advanceTimeBy(Duration.ofSeconds(9));
        assertThat(run()).isEmpty();
    }

    @Test
    void reactorsHooksSeeEachTaskAndEachError() {
        Schedulers.onScheduleHook("test", task -> () -> {
            seen.add("hook");
            task.run();
        });
        Schedulers.onHandleError("test", (_, error) -> seen.add(error.getMessage()));
        try {
            pool.schedule(() -> seen.add("task"));
            assertThat(run()).containsExactly("hook", "task");
            Schedulers.resetOnScheduleHook("test");
            pool.schedule(() -> {
                throw new IllegalStateException("expected by the test");
            });
            pool.schedule(() -> seen.add("next"));
            assertThat(run()).containsExactly("expected by the test", "next");
        } finally {
            Schedulers.resetOnScheduleHook("test");
            Schedulers.resetOnHandleError("test");
        }
    }

    @Test
    void cancellingInterruptsThatTaskAloneAndNeverTheCanceller() {
        Scheduler.Worker cancelled = pool.createWorker();
        cancelled.schedule(() -> {
            CompletableFuture<Void> other = CompletableFuture.runAsync(cancelled::dispose);
            while (!other.isDone()) {
                Thread.onSpinWait();
            }
            seen.add(Thread.currentThread().isInterrupted());
            seen.add(pool.running());
        });
        Scheduler.Worker own = pool.createWorker();
        own.schedule(() -> {
            own.dispose();
            seen.add(Thread.currentThread().isInterrupted());
        });
        assertThat(run()).containsExactly(true, 1, false);
        assertThat(pool.running()).isZero();
    }

    @Test
    void onRealThreadsEachWorkerKeepsItsOrderAndThePoolItsSize() throws InterruptedException {
        AtomicInteger atOnce = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        CountDownLatch done = new CountDownLatch(8 * 2000);
        List<List<Integer>> orders = new ArrayList<>();
        try (ExecutorService real = Executors.newCachedThreadPool()) {
            BoundedScheduler shared = new BoundedScheduler("test", 3, 8 * 2000, real, clock);
            for (int i = 0; i < 8; i++) {
                List<Integer> order = new ArrayList<>();
                orders.add(order);
                Scheduler.Worker worker = shared.createWorker();
                real.execute(() -> IntStream.range(0, 2000)
                        .forEach(n -> worker.schedule(() -> {
                            most.accumulateAndGet(atOnce.incrementAndGet(), Math::max);
                            order.add(n);
                            atOnce.decrementAndGet();
                            done.countDown();
                        })));
            }
            assertThat(done.await(30, SECONDS)).isTrue();
        }
        assertThat(orders).containsOnly(IntStream.range(0, 2000).boxed().toList());
        assertThat(most).hasValueBetween(1, 3);
    }

    private List<Object> run() {
        while (!threads.isEmpty()) {
            threads.remove().run();
        }
        List<Object> result = List.copyOf(seen);
        seen.clear();
        return result;
    }
}
