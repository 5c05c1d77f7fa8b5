package ballast.internal.runtime;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Counts the connections that each loop has yet to set up. That costs several refusals' worth of CPU. Unpaced, callers
 * that time out and reconnect can keep a loop so far behind that they go on timing out. Used on the accepting thread.
 */
final class NewConnections {
    // About 200 ms of work between two passes over the connections that are already open.
    static final int MAX_PER_PASS = 1024;

    private final Map<ScheduledExecutorService, AtomicInteger> pending = new HashMap<>();

    void handedTo(ScheduledExecutorService loop) {
        AtomicInteger count = pending.computeIfAbsent(loop, _ -> new AtomicInteger());
        count.incrementAndGet();
        // A task that the loop schedules for itself waits until it has next polled its sockets.
        loop.execute(() -> loop.schedule(count::decrementAndGet, 0, NANOSECONDS));
    }

    /** One blocked loop must not keep connections from the others. */
    boolean allLoopsAreBehind() {
        return !pending.isEmpty() && pending.values().stream().allMatch(count -> count.get() >= MAX_PER_PASS);
    }
}
