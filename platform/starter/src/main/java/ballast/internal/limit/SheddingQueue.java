package ballast.internal.limit;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.LinkedHashMap;

/**
 * Holds what a limiter cannot admit yet. A burst's backlog is served in full. Once callers hang up, or waits get too
 * long, or the queue keeps overflowing, it sheds: it keeps itself short by refusing, until there is no more need.
 */
final class SheddingQueue<W extends Waiter> {
    // Well inside a request's deadline, so that the answer is a 503.
    private static final long MAX_WAIT = SECONDS.toNanos(2);
    // More work than this overflows. Each waiter of a flood holds a connection, and those are dear to open.
    private static final double MAX_BACKLOG_SECONDS = 1.5;
    // This many always fit, since a cold JVM will soon be far quicker than it seems.
    private static final int MIN_CAPACITY = 512;
    // Room for a quiet caller to be told from a noisy one, however slow the route.
    private static final int MIN_LENGTH = 8;
    // A caller that hangs up within this many queue targets is merely hasty. So may one or two that wait longer be.
    private static final int TOLERATED_TARGETS = 4;
    private static final int ABANDONED_TO_BE_SURE = 3;

    private final FairQueue<W> order = new FairQueue<>();
    private final LinkedHashMap<W, Long> arrivals = new LinkedHashMap<>();
    private final QueueHistory history = new QueueHistory();
    private final long target;
    private final int capacity;

    private int abandoned;
    private boolean shedding;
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

    /** For a server that takes this many at a time, and would be left short by fewer. */
    void keepAtLeast(int batch) {
        minLength = Math.max(MIN_LENGTH, batch);
    }

    boolean isEmpty() {
        return arrivals.isEmpty();
    }

    long longestWait(long now) {
        return isEmpty() ? 0 : now - arrivals.firstEntry().getValue();
    }

    /** True if a newcomer would only displace a waiter of the same caller. It then counts as refused, which is cheaper. */
    boolean turnsAway(String caller, long now) {
        boolean pointless = shedding
                && arrivals.size() == shortLength()
                && order.leastDeserving().caller().equals(caller);
        refusedAt = pointless ? now : refusedAt;
        return pointless;
    }

    void add(W waiter, long now) {
        if (isEmpty()) {
            abandoned = 0;
            shedding &= now - refusedAt < QueueHistory.SPAN;
            if (!shedding) {
                refusedAt = now - QueueHistory.SPAN;
                abandonedAt = refusedAt;
                history.restart(now);
            }
        }
        arrivals.put(waiter, now);
        order.add(waiter);
        // A long queue is cut down as requests arrive. All at once would take the quiet callers' short backlogs too.
        for (int n = 0; n < 2 && arrivals.size() > (shedding ? shortLength() : maxLength); n++) {
            refuse(order.leastDeserving(), now);
        }
    }

    /** While a backlog grows, its oldest waiters will most likely be refused or gone, so the fresh ones go first. */
    W serve(long now, Server server) {
        boolean freshFirst = shedding
                ? arrivals.size() > 2 * shortLength()
                : server.mayBeOverloaded() && (history.isGrowing() || now - refusedAt < QueueHistory.INTERVAL);
        W waiter = order.serve(freshFirst);
        arrivals.remove(waiter);
        history.served();
        return waiter;
    }

    /** Its caller has gone. */
    void abandon(W waiter, long now) {
        Long arrival = arrivals.remove(waiter);
        if (arrival != null) {
            order.remove(waiter);
            abandoned += now - arrival > TOLERATED_TARGETS * target ? 1 : 0;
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
            // Callers that retry at once would keep the refusals going after their cause had gone.
            shedding &= now - refusedAt < QueueHistory.SPAN
                    && (server.isSaturated() || now - abandonedAt < QueueHistory.SPAN);
            shedding |= server.isSaturated() && history.isFull() && now - refusedAt < QueueHistory.INTERVAL;
        }
        if (abandoned >= ABANDONED_TO_BE_SURE) {
            shedding = true;
            abandoned = 0;
            abandonedAt = now;
            refusedAt = now;
        }
        while (longestWait(now) > MAX_WAIT && !history.spansPause()) {
            refuse(arrivals.firstEntry().getKey(), now);
        }
    }

    /** By Little's law, as many as are served in the target time. */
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
