package ballast.internal.runtime;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import ballast.internal.core.RequestContext;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** One route's place to run: its event loop until it has been seen to block, and from then on the blocking pool. */
public final class BlockingRoute {
    // Requests that must each show some evidence. One or two may be a lazy initialization.
    private static final int SUSPECT_REQUESTS = 3;
    private static final long WITHIN_NANOS = Duration.ofMinutes(1).toNanos();
    // A route gets this fraction of the pool's threads and of its queue, so that it cannot starve the others.
    private static final int SHARE = 4;

    private static final Logger log = LoggerFactory.getLogger(BlockingRoute.class);

    private final String name;
    private final BoundedScheduler share;
    private final int maxBacklog;
    private final AtomicInteger backlog = new AtomicInteger();
    // Only the watchdog's thread uses these two.
    private final Deque<Long> suspectedAt = new ArrayDeque<>();
    private WeakReference<@Nullable RequestContext> lastSuspect = new WeakReference<>(null);
    private volatile boolean moved;

    public BlockingRoute(String name, ThreadSizes sizes) {
        this.name = name;
        int threads = Math.ceilDiv(sizes.blockingThreads(), SHARE);
        maxBacklog = threads + sizes.blockingQueue() / SHARE;
        share = new BoundedScheduler(name, threads, Integer.MAX_VALUE, BlockingRoute::onPool, Schedulers.immediate());
    }

    public boolean isMoved() {
        return moved;
    }

    /**
     * Runs one request's steps one at a time and in order. Only a new request is refused: once begun, it may have
     * written something. No step is interrupted, since code that ran on a loop does not expect that.
     *
     * @return null if the route's share is full
     */
    public @Nullable Scheduler admit() {
        if (backlog.get() >= maxBacklog) {
            return null;
        }
        Scheduler.Worker worker = share.createWorker();
        return Schedulers.fromExecutor(step -> {
            backlog.incrementAndGet();
            worker.schedule(() -> {
                try {
                    step.run();
                } finally {
                    backlog.decrementAndGet();
                }
            });
        });
    }

    void suspect(RequestContext request, BlockingDetector.Evidence evidence, StackTraceElement[] stack, long now) {
        if (!lastSuspect.refersTo(request)) {
            lastSuspect = new WeakReference<>(request);
            suspectedAt.removeIf(at -> now - at > WITHIN_NANOS);
            suspectedAt.add(now);
        }
        if (evidence == BlockingDetector.Evidence.CONCLUSIVE || suspectedAt.size() >= SUSPECT_REQUESTS) {
            moved = true;
            Throwable where = new Throwable("Where it blocked");
            where.setStackTrace(stack);
            log.warn("{} blocks its request loop, and runs on the blocking pool until the next restart", name, where);
        }
    }

    private static void onPool(Runnable steps) {
        try {
            Schedulers.boundedElastic().schedule(steps);
        } catch (RejectedExecutionException _) {
            // A timed task is never refused, and the share bounds how many of them there are.
            Schedulers.boundedElastic().schedule(steps, 0, NANOSECONDS);
        }
    }
}
