package ballast.internal.runtime;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ballast.testing.Fixture;
import ballast.testing.FixtureService;
import ballast.testing.Response;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Import;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** The pools as a team's code meets them, in a service that has asked for virtual threads. */
class PoolsTest {

    // Read before Boot sets Reactor's flag, which would otherwise hold for every later test in this JVM.
    private static final boolean FLAG = Schedulers.DEFAULT_BOUNDED_ELASTIC_ON_VIRTUAL_THREADS;

    @RegisterExtension
    static final FixtureService service = new FixtureService(
            Application.class,
            "spring.threads.virtual.enabled=true",
            "ballast.http.deadline=50s",
            "ballast.threads.cpu-threads=2",
            "ballast.threads.blocking-threads=2",
            "ballast.threads.blocking-queue=1");

    @Import({Fixture.class, Routes.class})
    static class Application {}

    @RestController
    static class Routes {
        final Semaphore gate = new Semaphore(0);

        @GetMapping("/t/blocks")
        String blocks() throws InterruptedException {
            return Thread.currentThread().isVirtual() && gate.tryAcquire(60, SECONDS) ? "virtual" : "platform";
        }
    }

    @AfterAll
    static void restoreTheFlag() {
        System.setProperty("reactor.schedulers.defaultBoundedElasticOnVirtualThreads", Boolean.toString(FLAG));
    }

    @Test
    void aSmallTaskNeverWaitsBehindALargeOneWhileAThreadIsIdle() throws Exception {
        for (Scheduler pool : List.of(Schedulers.parallel(), Schedulers.boundedElastic())) {
            AtomicBoolean done = new AtomicBoolean();
            pool.schedule(() -> {
                while (!done.get()) {
                    // Spins, since BlockHound would end any real wait.
                }
            });
            try {
                for (int i = 0; i < 4; i++) {
                    assertThat(Mono.fromCallable(Schedulers::isInNonBlockingThread)
                                    .subscribeOn(pool)
                                    .toFuture()
                                    .get(10, SECONDS))
                            .isEqualTo(pool.equals(Schedulers.parallel()));
                    await().until(() -> service.metric("ballast.pool.running") == 1);
                }
            } finally {
                done.set(true);
            }
            await().until(() -> service.metric("ballast.pool.running") == 0);
        }
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void blockingHandlersRunOnVirtualThreadsWithinTheBound(CapturedOutput output) {
        List<CompletableFuture<Response>> held =
                Stream.generate(() -> service.getAsync("/t/blocks")).limit(3).toList();
        await().until(() -> service.metric("ballast.pool.running") == 2 && service.metric("ballast.pool.waiting") == 1);
        service.get("/t/blocks").assertProblem(503, "pool-full");
        service.bean(Routes.class).gate.release(3);
        assertThat(held).allMatch(reply -> reply.join().body().equals("virtual"));
        assertThat(output).doesNotContain("\tat reactor.", "pool failed");
        await().until(() -> service.metric("ballast.pool.running") == 0);
    }

    @Test
    void reactorsOwnVirtualSchedulerIsThePoolToo() {
        Scheduler asked = service.bean(WorkerPools.class)
                .newThreadPerTaskBoundedElastic(1, 1, Thread.ofVirtual().factory());
        assertThat(asked).isInstanceOf(BlockingPool.class);
    }
}
