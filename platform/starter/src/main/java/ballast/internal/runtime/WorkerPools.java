package ballast.internal.runtime;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.scheduler.NonBlocking;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** Puts bounded, measured pools behind {@code Schedulers.boundedElastic()} and {@code Schedulers.parallel()}. */
public final class WorkerPools implements Schedulers.Factory, MeterBinder {

    private static final Logger log = LoggerFactory.getLogger(WorkerPools.class);

    private final BoundedScheduler blocking;
    private final BoundedScheduler cpu;
    private final ThreadSizes sizes;

    /** @param virtual whether blocking work runs on virtual threads, which changes none of its bounds */
    public WorkerPools(ThreadSizes sizes, boolean virtual) {
        this.sizes = sizes;
        Executor blockingThreads = virtual
                ? Executors.newThreadPerTaskExecutor(
                        named("blocking", Thread.ofVirtual().factory()))
                : Executors.newCachedThreadPool(named("blocking", Thread::new));
        Executor cpuThreads = Executors.newCachedThreadPool(named("cpu", CpuThread::new));
        blocking = pool("blocking", sizes.blockingThreads(), sizes.blockingQueue(), blockingThreads);
        cpu = pool("cpu", sizes.cpuThreads(), sizes.cpuQueue(), cpuThreads);
    }

    /** What Reactor asks for in place of boundedElastic once virtual threads are on. */
    @Override
    public Scheduler newThreadPerTaskBoundedElastic(int threads, int queue, ThreadFactory factory) {
        return new BlockingPool(blocking);
    }

    @Override
    public Scheduler newBoundedElastic(int threads, int queue, ThreadFactory factory, int ttlSeconds) {
        return isShared(factory, "boundedElastic")
                ? new BlockingPool(blocking)
                : Schedulers.Factory.super.newBoundedElastic(threads, queue, factory, ttlSeconds);
    }

    @Override
    public Scheduler newParallel(int threads, ThreadFactory factory) {
        return isShared(factory, "parallel") ? cpu : Schedulers.Factory.super.newParallel(threads, factory);
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        measure(registry, Tags.of("pool", "blocking"), blocking, sizes.blockingThreads());
        measure(registry, Tags.of("pool", "cpu"), cpu, sizes.cpuThreads());
    }

    private static void measure(MeterRegistry registry, Tags tags, BoundedScheduler pool, int threads) {
        Gauge.builder("ballast.pool.threads", () -> threads).tags(tags).register(registry);
        Gauge.builder("ballast.pool.running", pool::running).tags(tags).register(registry);
        Gauge.builder("ballast.pool.waiting", pool::waiting).tags(tags).register(registry);
        registry.more().counter("ballast.pool.refused", tags, pool, BoundedScheduler::refused);
    }

    private static BoundedScheduler pool(String name, int maxThreads, int maxWaiting, Executor threads) {
        return new BoundedScheduler(name, maxThreads, maxWaiting, threads, Schedulers.newSingle(name + "-timer", true));
    }

    private static ThreadFactory named(String pool, ThreadFactory factory) {
        AtomicLong count = new AtomicLong();
        return task -> {
            Thread thread = factory.newThread(task);
            thread.setName(pool + "-" + count.incrementAndGet());
            thread.setDaemon(true);
            thread.setUncaughtExceptionHandler((_, error) -> log.error("A task in the {} pool failed", pool, error));
            return thread;
        };
    }

    /** Schedulers that a team makes for itself come through this factory too, under other names. */
    private static boolean isShared(ThreadFactory factory, String sharedName) {
        return factory instanceof Supplier<?> named && sharedName.equals(named.get());
    }

    /** Marked so that block() and BlockHound refuse to wait on it. */
    private static final class CpuThread extends Thread implements NonBlocking {
        CpuThread(Runnable task) {
            super(task);
        }
    }
}
