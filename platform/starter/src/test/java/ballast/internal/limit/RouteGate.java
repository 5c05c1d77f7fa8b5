package ballast.internal.limit;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A rival in the simulation: a limiter with no queue, which refuses by the trend of latency and backlog. There is no limit until latency
 * and the backlog keep rising while throughput does not. The limit is then, by Little's law, as many requests as the
 * route completes in its usual latency plus a short wait.
 */
final class RouteGate {

    // Short enough to act within a second, with enough replies for an average to mean something.
    private static final double MIN_WINDOW_SECONDS = 0.1;
    private static final int MIN_WINDOW_REPLIES = 10;
    // A burst, a pause or a step in latency spoils one window or two.
    private static final int WINDOWS_TO_BE_SURE = 3;
    // A backlog below either of these can be chance, and does little harm.
    private static final double MIN_BACKLOG_SECONDS = 0.25;
    private static final int MIN_BACKLOG = 20;
    private static final double FLOOD_BACKLOG_SECONDS = 0.7;
    // Enough traffic to keep measuring by.
    private static final int MIN_LIMIT = 4;
    private static final long LIFTED_AFTER = SECONDS.toNanos(1);
    // By then, the deadlines and breakers are what matters.
    private static final long STALE_AFTER = SECONDS.toNanos(5);
    private static final int UNLIMITED = Integer.MAX_VALUE;

    /** Replies a second, their mean latency in seconds, and at the end, the requests in flight and the backlog. */
    private record Window(double rate, double latency, int inFlight, long backlog) {}

    private final double target;
    private final LongSupplier nanoTime;
    private int inFlight;
    private long gaveUp;
    private int limit = UNLIMITED;
    private long refusedAt;

    private long windowStart;
    private int replies;
    private long totalLatency;
    private @Nullable Window last;

    private double rateBeforeLast;
    private double usualLatency;
    private int strikes;
    private long backlogAtFirstStrike;
    private double capacity;

    RouteGate(Duration target, LongSupplier nanoTime) {
        this.target = target.toNanos() / 1e9;
        this.nanoTime = nanoTime;
        this.windowStart = nanoTime.getAsLong();
    }

    synchronized boolean tryEnter() {
        if (inFlight >= limit) {
            refusedAt = nanoTime.getAsLong();
            if (refusedAt - windowStart < STALE_AFTER) {
                return false;
            }
            setLimit(UNLIMITED);
        }
        inFlight++;
        return true;
    }

    /** Requests that give up waiting would otherwise hide the growth of the queue. */
    synchronized void leaveUnserved(long enteredAt) {
        inFlight--;
        gaveUp += (nanoTime.getAsLong() - enteredAt) / 1e9 > goal() ? 1 : 0;
    }

    synchronized void leaveServed(long enteredAt) {
        inFlight--;
        long now = nanoTime.getAsLong();
        totalLatency += now - enteredAt;
        double seconds = (now - windowStart) / 1e9;
        if (++replies < MIN_WINDOW_REPLIES || seconds < Math.max(MIN_WINDOW_SECONDS, limit == UNLIMITED ? 0 : goal())) {
            return;
        }
        Window window = new Window(replies / seconds, totalLatency / 1e9 / replies, inFlight, inFlight + gaveUp);
        if (last == null) {
            usualLatency = window.latency();
        } else if (limit == UNLIMITED) {
            watch(last, window, now);
        } else {
            adjust(last, window, now);
        }
        rateBeforeLast = last == null ? 0 : last.rate();
        last = window;
        windowStart = now;
        replies = 0;
        totalLatency = 0;
    }

    private void watch(Window before, Window window, long now) {
        boolean fallingBehind = window.latency() > Math.max(goal(), before.latency())
                && window.backlog() > before.backlog() + replies / 20
                && window.rate() < rateToBeat(before, window) * 1.15;
        if (fallingBehind) {
            backlogAtFirstStrike = strikes++ == 0 ? window.backlog() : backlogAtFirstStrike;
            long backlog = window.backlog() - backlogAtFirstStrike;
            // A flood cannot wait for the last window, since each adds seconds to its queue.
            double seconds = strikes >= WINDOWS_TO_BE_SURE ? MIN_BACKLOG_SECONDS : FLOOD_BACKLOG_SECONDS;
            if (backlog > Math.max(MIN_BACKLOG, window.rate() * seconds)) {
                capacity = window.rate();
                refusedAt = now;
                setLimit(Math.max(MIN_LIMIT, (int) Math.ceil(capacity * goal())));
            }
        } else if (strikes > 0) {
            strikes--;
        } else {
            // Slow to rise, so that a growing queue is not taken for the new normal.
            usualLatency += (window.latency() - usualLatency) / (window.latency() < usualLatency ? 4 : 32);
        }
    }

    /** Workers that finish together make a steady rate alternate, so it looks like a rise every other window. */
    private double rateToBeat(Window before, Window window) {
        // Below a second, this would mistake the recovery from a step in latency for overload.
        return window.latency() > 1 ? Math.max(before.rate(), rateBeforeLast) : before.rate();
    }

    private void adjust(Window before, Window window, long now) {
        // With the backlog gone, the limit costs throughput and buys no latency: the route is slow, not overloaded.
        boolean futile =
                before.inFlight() <= 2 * limit && window.latency() > 1.5 * goal() && window.rate() < 0.6 * capacity;
        strikes = futile ? strikes + 1 : 0;
        if (strikes >= WINDOWS_TO_BE_SURE || now - refusedAt > LIFTED_AFTER + (now - windowStart)) {
            setLimit(UNLIMITED);
        } else {
            // While replies are quick the limit only rises, even if it is the traffic that has fallen.
            int wanted =
                    (int) Math.ceil(goal() * (window.latency() < goal() ? limit / window.latency() : window.rate()));
            limit = Math.max(Math.max(MIN_LIMIT, limit / 2), Math.min(wanted, limit * 2));
        }
    }

    private void setLimit(int next) {
        limit = next;
        strikes = 0;
    }

    /** A slow route's latency varies by more than the target, so it gets a share of its own latency instead. */
    private double goal() {
        return usualLatency + Math.max(target, usualLatency / 4);
    }
}
