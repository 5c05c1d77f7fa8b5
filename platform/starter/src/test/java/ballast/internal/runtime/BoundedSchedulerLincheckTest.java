package ballast.internal.runtime;

import ballast.internal.core.Race;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** The pool borrows the thread that submits to it, so the checker controls every thread involved. */
@Tag("lincheck")
class BoundedSchedulerLincheckTest {

    private static BoundedScheduler pool(int threads, int maxWaiting) {
        return new BoundedScheduler("test", threads, maxWaiting, Runnable::run, Schedulers.immediate());
    }

    @Test
    void aTaskSubmittedAsTheOnlyThreadGoesIdleIsRun() {
        Race.check(150, () -> {
            BoundedScheduler pool = pool(1, 1);
            AtomicInteger ran = new AtomicInteger();
            Runnable submit = () -> pool.schedule(ran::incrementAndGet);

            Race.run(pool, submit, submit);

            Race.require(ran.get() == 2, "A task was left in the queue.");
            Race.require(pool.running() == 0 && pool.waiting() == 0, "A slot leaked.");
        });
    }

    @Test
    void aWorkersTasksNeverOverlap() {
        Race.check(150, () -> {
            Scheduler.Worker worker = pool(2, 0).createWorker();
            AtomicInteger ran = new AtomicInteger();
            Runnable submit = () -> worker.schedule(() -> ran.set(ran.get() + 1));

            Race.run(worker, submit, submit);

            Race.require(ran.get() == 2, "An update was lost.");
        });
    }
}
