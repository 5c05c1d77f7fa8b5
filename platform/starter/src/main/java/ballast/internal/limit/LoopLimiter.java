package ballast.internal.limit;

import ballast.internal.core.Pressure;
import ballast.internal.core.Priority;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;

/**
 * Admission for one event loop, used only from that loop. A busy loop leaves requests unread in their sockets, where
 * nothing can rank or refuse them. So it starts requests for one time slice, and then goes back to its sockets. What it
 * reads meanwhile waits in a {@link Backlog}.
 */
public final class LoopLimiter {
    public interface Ticket extends Waiter {
        /** Runs the request, as far as it gets without waiting. */
        void admit();
    }

    // The initial estimate of one request's cost, in nanoseconds. Low enough that nothing is refused.
    private static final long LEAST_COST = 20_000;

    // How many times as long as the sockets took a priority may have, while a lower one waits.
    private static final int OUTRANKING_SHARE = 3;
    // Even after a pause, the sockets are not left unread for more slices than this.
    private static final int MAX_SLICES = 16;

    private final LongSupplier nanoTime;
    private final Executor afterSockets;
    private final long slice;
    private final Backlog<Ticket> backlog;
    private boolean inSlice;
    private long sliceStart;
    private long socketsSince;
    private long cost = LEAST_COST;

    private final Server loop = new Server() {
        @Override
        public boolean isSaturated() {
            return true;
        }

        @Override
        public boolean mayBeOverloaded() {
            return true;
        }

        @Override
        public double maxRate() {
            return 1e9 / cost;
        }

        @Override
        public int inProgress() {
            return 0;
        }
    };

    /** @param afterSockets runs a task once the loop has next been through the sockets that are ready */
    public LoopLimiter(Duration queueTarget, int maxWaiting, LongSupplier nanoTime, Executor afterSockets) {
        this.nanoTime = nanoTime;
        this.afterSockets = afterSockets;
        // A request waits for up to one slice before it is even read.
        slice = queueTarget.toNanos() / 2;
        backlog = new Backlog<>(queueTarget, maxWaiting);
    }

    /** Whether a request that has just been read may start at once. If not, it is to be {@linkplain #enqueue queued}. */
    public boolean hasTime() {
        long now = nanoTime.getAsLong();
        if (!inSlice) {
            inSlice = true;
            sliceStart = now;
            socketsSince = now;
            cost = LEAST_COST;
            afterSockets.execute(this::endSlice);
        }
        return !hasBacklog() && now - sliceStart < slice;
    }

    public Pressure pressure(Priority priority) {
        return backlog.of(priority).pressure(nanoTime.getAsLong());
    }

    public boolean hasBacklog() {
        return backlog.next() != null;
    }

    /** Whether a request that cannot start now should be refused without being queued. */
    public boolean turnsAway(Priority priority, String caller) {
        return backlog.of(priority).turnsAway(caller, nanoTime.getAsLong());
    }

    public void enqueue(Ticket ticket) {
        long now = nanoTime.getAsLong();
        backlog.shed(now, loop);
        backlog.of(ticket.priority()).add(ticket, now);
    }

    public void abandon(Ticket ticket) {
        backlog.of(ticket.priority()).abandon(ticket, nanoTime.getAsLong());
    }

    private void endSlice() {
        try {
            serveForOneSlice();
        } finally {
            // Reactor lets an Error of a request's through, and that must not stop the queue for good.
            inSlice = hasBacklog();
            if (inSlice) {
                afterSockets.execute(this::endSlice);
            }
        }
    }

    private void serveForOneSlice() {
        long start = nanoTime.getAsLong();
        backlog.shed(start, loop);
        long now = start;
        // Reading and refusing a flood can take most of the loop, and must not take it from a higher priority.
        long ifOutranking = Math.clamp(OUTRANKING_SHARE * (start - socketsSince), slice, MAX_SLICES * slice);
        for (Priority next = backlog.next();
                next != null && now - start < (backlog.outranksOthers(next) ? ifOutranking : slice);
                next = backlog.next()) {
            backlog.of(next).serve(now, loop).admit();
            long took = nanoTime.getAsLong() - now;
            // Clipped, so that a pause of the JVM is not taken for the cost of every request.
            cost += (Math.clamp(took, LEAST_COST, 4 * cost) - cost) / 8;
            now += took;
        }
        backlog.keepAtLeast((int) (slice / cost));
        socketsSince = now;
    }
}
