package ballast.internal.limit;

import static java.util.concurrent.TimeUnit.SECONDS;

import ballast.internal.core.Pressure;
import java.time.Duration;
import java.util.LinkedHashMap;

/**
 * Queues the requests that a limiter cannot admit yet. A burst's backlog is served in full. If callers hang up, waits
 * get too long or the queue keeps overflowing, it sheds load: it refuses requests to stay short until the overload
 * ends.
 */
final class SheddingQueue<W extends Waiter> {
    // Well inside a request's deadline, so that the answer is a 503.
    private static final long MAX_WAIT = SECONDS.toNanos(2);
    // The queue's capacity in seconds of work. Not lower, since refused callers may reconnect, which is expensive.
    private static final double MAX_BACKLOG_SECONDS = 1.5;
    // The least capacity, since a cold JVM's measured rate is far below its rate once warm.
    private static final int MIN_CAPACITY = 512;
    // Long enough for fair queueing to tell a light caller from a heavy one, however slow the route.
    private static final int MIN_LENGTH = 8;
    // A hang-up is a sign of overload only after waiting this many queue targets, and only if it happens several times.
    private static final int TOLERATED_TARGETS = 4;
    private static final int ABANDONED_TO_BE_SURE = 3;

    private final FairQueue<W> order = new FairQueue<>();
    private final LinkedHashMap<W, Long> arrivals = new LinkedHashMap<>();
    private final QueueHistory history = new QueueHistory();
    private final long target;
    private final int capacity;

    private int abandoned;
    private boolean shedding;
    private boolean followsShedding;
    private long refusedAt;
    private long abandonedAt;
    private int minLength = MIN_LENGTH;
    private int maxLength;

    /** @param target how long waiters wait under overload */
    SheddingQueue(Duration target, int capacity) {
        this.target = target.toNanos();
        this.capacity = capacity;
        maxLength = capacity;
    }

    /** Sets the minimum length to the server's batch size, so that shedding does not leave it underused. */
    void keepAtLeast(int batch) {
        minLength = Math.max(MIN_LENGTH, batch);
    }

    boolean isEmpty() {
        return arrivals.isEmpty();
    }

    Pressure pressure(long now) {
        return isShedding(now) ? Pressure.SHEDDING : longestWait(now) > target ? Pressure.BACKLOG : Pressure.NONE;
    }

    private boolean isShedding(long now) {
        return shedding && now - refusedAt < QueueHistory.SPAN;
    }

    long longestWait(long now) {
        return isEmpty() ? 0 : now - arrivals.firstEntry().getValue();
    }

    /**
     * Whether to refuse a new request without queueing it, because it would only displace a waiter of the same caller.
     */
    boolean turnsAway(String caller, long now) {
        // A waiter that has grown old is worth displacing.
        boolean full = shedding
                ? arrivals.size() == shortLength() && longestWait(now) <= 2 * target
                : arrivals.size() == maxLength;
        boolean pointless = full && order.leastDeserving().caller().equals(caller);
        refusedAt = pointless ? now : refusedAt;
        return pointless;
    }

    void add(W waiter, long now) {
        if (isEmpty()) {
            abandoned = 0;
            shedding = isShedding(now);
            if (!shedding) {
                refusedAt = now - QueueHistory.SPAN;
                abandonedAt = refusedAt;
                history.restart(now);
            }
        }
        arrivals.put(waiter, now);
        order.add(waiter);
        followsShedding = waiter.earlierPressure() == Pressure.SHEDDING;
        // Shrinks a long queue as requests arrive. Cutting it short at once would drop light callers' requests too.
        for (int n = 0; n < 2 && arrivals.size() > (shedding ? shortLength() : maxLength); n++) {
            refuse(order.leastDeserving(), now);
        }
    }

    /**
     * Adaptive LIFO: while the backlog grows, the newest go first, since the oldest will most likely be refused or
     * abandoned.
     */
    W serve(long now, Server server) {
        boolean freshFirst = shedding
                ? arrivals.size() > 2 * shortLength()
                : server.mayBeOverloaded() && (history.isGrowing() || now - refusedAt < QueueHistory.INTERVAL);
        W waiter = order.serve(freshFirst);
        arrivals.remove(waiter);
        history.served();
        return waiter;
    }

    /** Removes a waiter whose caller has hung up. */
    void abandon(W waiter, long now) {
        Long arrival = arrivals.remove(waiter);
        if (arrival != null) {
            order.remove(waiter);
            abandoned += now - arrival + waiter.earlierWait() > TOLERATED_TARGETS * target ? 1 : 0;
        }
    }

    /** Starts shedding at once if the queue is this long, without waiting for proof of overload. */
    void giveWay(long now, double length) {
        if (!shedding && arrivals.size() >= Math.min(maxLength, Math.max(MIN_LENGTH, length))) {
            shedding = true;
            refusedAt = now;
        }
    }

    /** To be called often while requests wait. */
    void shed(long now, Server server) {
        maxLength =
                Math.clamp((long) (MAX_BACKLOG_SECONDS * server.maxRate()), Math.min(MIN_CAPACITY, capacity), capacity);
        if (isEmpty()) {
            return;
        }
        if (history.sample(now, arrivals.size() + server.inProgress())) {
            // Stops shedding once the cause has gone. Otherwise immediate retries would keep it going.
            shedding = isShedding(now) && (server.isSaturated() || now - abandonedAt < QueueHistory.SPAN);
            shedding |= server.isSaturated() && history.isFull() && now - refusedAt < QueueHistory.INTERVAL;
        }
        // The queue before this one has its proof. Waiting for another would leave as many callers unanswered again.
        boolean follows = !shedding
                && followsShedding
                && server.mayBeOverloaded()
                && longestWait(now) > TOLERATED_TARGETS * target;
        if (follows || abandoned >= ABANDONED_TO_BE_SURE) {
            startShedding(now);
        }
        while (longestWait(now) > MAX_WAIT && !history.spansPause()) {
            refuse(arrivals.firstEntry().getKey(), now);
        }
    }

    private void startShedding(long now) {
        if (!shedding && !history.spansPause()) {
            // The older half would be abandoned too before arrivals had displaced it.
            int kept = Math.max(shortLength(), arrivals.size() / 2);
            while (arrivals.size() > kept) {
                refuse(order.leastDeserving(), now);
            }
        }
        shedding = true;
        abandoned = 0;
        abandonedAt = now;
        refusedAt = now;
    }

    /** The queue's length while shedding: by Little's law, the number served in the target time. */
    private int shortLength() {
        return Math.clamp((long) (history.servedPerNano() * target), Math.min(minLength, capacity), capacity);
    }

    private void refuse(W waiter, long now) {
        arrivals.remove(waiter);
        order.remove(waiter);
        refusedAt = now;
        waiter.refuse();
    }
}
