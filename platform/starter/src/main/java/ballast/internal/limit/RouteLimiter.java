package ballast.internal.limit;

import ballast.internal.core.Pressure;
import ballast.internal.core.Priority;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** An {@link AdaptiveLimit} with a {@link Backlog} before it. Waiters are called back under its lock. */
public final class RouteLimiter {
    /** How often to call {@link #tick} while requests wait. Short enough to pace a probe's admissions. */
    public static final Duration TICK = Duration.ofMillis(10);

    private static final int BATCH = 64;
    // Requests a second. Below this, two loops seldom want the lock at once.
    private static final double MIN_RATE_TO_BATCH = 1000;

    public enum Result {
        SERVED,
        /** The caller hung up, or a time limit passed. */
        ABANDONED,
        /** It failed for some other reason, which says nothing about load. */
        FAILED
    }

    public abstract static class Ticket implements Waiter {
        private @Nullable Permit permit;
        private long admittedAt;

        /** Called only for a request that had to wait. */
        protected abstract void admit();
    }

    private final LongSupplier nanoTime;
    private final long origin;
    private final AdaptiveLimit limit;
    private final Backlog<Ticket> backlog;
    private final Consumer<Runnable> afterTick;
    private boolean ticking;
    private int batchers;
    // Whether there is room for all that the batchers could admit before they next report.
    private volatile boolean mayBatch;

    /** @param afterTick runs a task once {@link #TICK} has passed */
    public RouteLimiter(
            Duration queueTarget,
            Priority priority,
            int maxWaiting,
            LongSupplier nanoTime,
            Consumer<Runnable> afterTick) {
        this.nanoTime = nanoTime;
        this.afterTick = afterTick;
        origin = nanoTime.getAsLong();
        // Routes that share a bottleneck all see its queue. The one that tolerates the least gives way first.
        double tolerance = switch (priority) {
            case CRITICAL -> 1.5;
            case NORMAL -> 1;
            case SHEDDABLE -> 0.5;
        };
        limit = new AdaptiveLimit(tolerance * queueTarget.toNanos() / 1e9);
        backlog = new Backlog<>(queueTarget, maxWaiting);
    }

    /** True if the request may go ahead now. Otherwise it will be admitted or refused, perhaps before this returns. */
    public synchronized boolean enter(Ticket ticket) {
        long now = nanoTime.getAsLong();
        limit.arrived(ticket.earlierPressure());
        if (backlog.next() == null && limit.hasRoom(ticket.priority(), seconds(now))) {
            grant(ticket, now);
            reviewBatching();
            return true;
        }
        backlog.of(ticket.priority()).add(ticket, now);
        dispatch(now);
        return false;
    }

    /**
     * Releases the permit, or the slot in the queue. Only the first call has an effect.
     *
     * @param maxLatency caps the recorded latency, to exclude time that the caller controls, such as an upload
     */
    public synchronized void leave(Ticket ticket, Result result, long maxLatency) {
        long now = nanoTime.getAsLong();
        if (release(ticket, result, maxLatency, now)) {
            dispatch(now);
        }
    }

    /** One for each loop. */
    public synchronized Batcher newBatcher() {
        batchers++;
        return new Batcher();
    }

    /** Whether a request would only be refused, in which case it counts as having been. */
    public synchronized boolean turnsAway(Priority priority, String caller) {
        boolean refused = backlog.of(priority).turnsAway(caller, nanoTime.getAsLong());
        if (refused) {
            limit.arrived(Pressure.NONE);
        }
        return refused;
    }

    /** Whether the ticket held a permit. */
    private boolean release(Ticket ticket, Result result, long maxLatency, long now) {
        Permit permit = ticket.permit;
        if (permit == null) {
            backlog.of(ticket.priority()).abandon(ticket, now);
            return false;
        }
        ticket.permit = null;
        limit.release(permit, result, Math.min(maxLatency, now - ticket.admittedAt) / 1e9, seconds(now));
        return true;
    }

    private synchronized void replay(List<Runnable> events) {
        events.forEach(Runnable::run);
        dispatch(nanoTime.getAsLong());
    }

    private void reviewBatching() {
        boolean may = batchers > 1 && limit.hasAmpleRoom(batchers * BATCH, MIN_RATE_TO_BATCH) && backlog.next() == null;
        // Written only when it changes, since every loop reads it.
        if (may != mayBatch) {
            mayBatch = may;
        }
    }

    private synchronized void tick() {
        ticking = false;
        dispatch(nanoTime.getAsLong());
    }

    private void dispatch(long now) {
        Priority next = backlog.next();
        for (; next != null && mayAdmit(next, now); next = backlog.next()) {
            Ticket ticket = backlog.of(next).serve(now, limit);
            grant(ticket, now);
            ticket.admit();
        }
        if (next != null) {
            backlog.shed(now, limit);
            if (!ticking) {
                ticking = true;
                afterTick.accept(this::tick);
            }
        }
        reviewBatching();
    }

    /** With no sign of saturation, a burst is queued only for as long as it would take to detect saturation. */
    private boolean mayAdmit(Priority priority, long now) {
        return limit.hasRoom(priority, seconds(now))
                || backlog.of(priority).longestWait(now) / 1e9 >= limit.maxQueueDelay(seconds(now));
    }

    private void grant(Ticket ticket, long now) {
        ticket.permit = limit.acquire(seconds(now));
        ticket.admittedAt = now;
    }

    private double seconds(long now) {
        return (now - origin) / 1e9;
    }

    /**
     * One loop's way in. While a busy route is far from its limit, it admits requests by itself and reports them in
     * batches, at most a {@link #TICK} late, so that the loops do not queue for the limiter's lock.
     */
    public final class Batcher {

        private final List<Runnable> unreported = new ArrayList<>();
        private boolean timerSet;

        private Batcher() {}

        /** As {@link RouteLimiter#enter}. */
        public synchronized boolean enter(Ticket ticket) {
            if (!mayBatch) {
                report();
                return RouteLimiter.this.enter(ticket);
            }
            long now = nanoTime.getAsLong();
            add(() -> {
                limit.arrived(ticket.earlierPressure());
                grant(ticket, now);
            });
            return true;
        }

        /** As {@link RouteLimiter#leave}, for a ticket that entered here. */
        public synchronized void leave(Ticket ticket, Result result, long maxLatency) {
            if (!mayBatch) {
                report();
                RouteLimiter.this.leave(ticket, result, maxLatency);
                return;
            }
            long now = nanoTime.getAsLong();
            add(() -> release(ticket, result, maxLatency, now));
        }

        private void add(Runnable event) {
            unreported.add(event);
            if (unreported.size() == BATCH) {
                report();
            } else if (!timerSet) {
                timerSet = true;
                afterTick.accept(this::onTimer);
            }
        }

        private synchronized void onTimer() {
            timerSet = false;
            report();
        }

        private void report() {
            if (!unreported.isEmpty()) {
                replay(unreported);
                unreported.clear();
            }
        }
    }
}
