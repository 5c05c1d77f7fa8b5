package ballast.internal.limit;

import ballast.internal.core.Pressure;
import ballast.internal.core.Priority;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/**
 * How many requests one route may have in progress, whatever they wait for: an upstream, a pool or the CPU.
 *
 * <p>Latency rises both when a bottleneck is overloaded and when it is merely slow, and refusing helps only the first.
 * So a rise with a growing backlog starts a {@link Probe}. If that finds queueing, the route is saturated, and the
 * limit follows Little's law. If not, the new latency becomes the route's baseline. Times are in seconds.
 */
final class AdaptiveLimit implements Server {
    // Always admits enough requests to keep measuring latency.
    static final int MIN_LIMIT = 2;
    // Short enough to act within a second, with enough replies for a mean to say something.
    private static final double MIN_WINDOW = 0.1;
    private static final int MIN_SAMPLES = 10;
    // After this long, a window closes even with fewer than MIN_SAMPLES.
    private static final double MAX_WINDOW = 1;
    // Requests a second that an unsaturated route always admits at once. A flood at this rate is slow to do harm.
    private static final double MIN_OPEN_RATE = 60;
    // How long past the baseline latency a permit still counts, so that uploads and hung requests do not use up the
    // limit.
    private static final double MIN_GRACE = 0.25;
    // The longest queueing delay with no sign of saturation. Enough to detect it on a route with a latency of up to 0.5
    // s.
    private static final double MAX_QUEUE_DELAY = 1.25;
    // A saturated route's baseline is checked after this many of its latencies, which costs about 2% of its throughput.
    private static final int LATENCIES_BETWEEN_PROBES = 20;
    // A higher load that the route sustains for this long becomes its usual load.
    private static final double ACCEPT_LOAD_AFTER = 1;
    // Allowance for work that other routes have left in a shared queue when a probe's cohort joins it.
    private static final double MAX_RESIDUAL_WAIT = 0.8;

    private final Baseline baseline;
    private final Slowdown slowdown;
    private final Load load = new Load();
    private final SequencedSet<Permit> counted = new LinkedHashSet<>();
    private LatencyWindow window = new LatencyWindow(0);
    private LatencyWindow lastWindow = window;
    private @Nullable Probe probe;
    private @Nullable Saturation saturation;
    private boolean settling;
    private boolean givenUp;
    // If so, the load is more than the arrivals in this window show.
    private boolean loopIsBehind;
    private double servedAt;
    private int inFlight;
    private int inFlightBefore;
    private double keepingUpSince;
    private double rate;
    private double reachedAt = Double.NEGATIVE_INFINITY;
    private double probedAt = Double.NEGATIVE_INFINITY;

    AdaptiveLimit(double queueTarget) {
        baseline = new Baseline(queueTarget);
        slowdown = new Slowdown(baseline);
    }

    /** Whether more concurrency is known to add only latency, or callers are giving up while a probe finds out. */
    @Override
    public boolean isSaturated() {
        return saturation != null || (probe != null && givenUp);
    }

    /** A probe that has found a queue counts, or it would time the oldest waiters, whose callers are about to go. */
    @Override
    public boolean mayBeOverloaded() {
        return saturation != null || load.hasRisen() || givenUp || (probe != null && probe.foundQueue());
    }

    /** Includes a 50% margin, since throughput is underestimated just after a probe. */
    @Override
    public double maxRate() {
        return saturation == null ? Double.POSITIVE_INFINITY : 1.5 * Math.max(saturation.capacity(), load.throughput());
    }

    @Override
    public int inProgress() {
        return inFlight;
    }

    /** How long requests may be queued before they are admitted anyway. Infinite if there is any sign of saturation. */
    double maxQueueDelay(double now) {
        if (saturation != null
                || probe != null
                || now - probedAt < MAX_QUEUE_DELAY
                || (lastWindow.servedCount() > 0 && lastWindow.mean() - lastWindow.noise() > baseline.goal())) {
            return Double.POSITIVE_INFINITY;
        }
        // On a slow route saturation cannot be detected in time, so queueing would only add delay.
        return !baseline.isKnown()
                ? MAX_QUEUE_DELAY / 2
                : baseline.latency() < MAX_QUEUE_DELAY / 2.5 ? MAX_QUEUE_DELAY : 0;
    }

    void arrived(Pressure onLoop) {
        loopIsBehind |= onLoop != Pressure.NONE;
        load.arrived();
    }

    boolean hasRoom(Priority priority, double now) {
        if (probe != null) {
            conclude(probe, now);
        }
        if (probe != null && probe.restricts(now)) {
            return probe.hasRoom(now);
        }
        double life = permitLife();
        while (!counted.isEmpty() && now - counted.getFirst().admittedAt > life) {
            counted.removeFirst();
        }
        if (saturation != null && saturation.isOver(now - reachedAt)) {
            saturation = null;
        }
        double limit = saturation != null ? saturation.limit() : openLimit(priority);
        reachedAt = counted.size() >= limit ? now : reachedAt;
        return counted.size() < limit;
    }

    /** Whether the route serves at least this rate, shows no sign of overload, and has this many permits to spare. */
    boolean hasAmpleRoom(int permits, double rate) {
        return load.throughput() >= rate
                && probe == null
                && saturation == null
                && counted.size() + permits <= openLimit(Priority.SHEDDABLE);
    }

    private double permitLife() {
        return baseline.latency() + Math.max(MIN_GRACE, 3 * baseline.allowance());
    }

    private double openLimit(Priority priority) {
        return permitLife()
                * (priority == Priority.SHEDDABLE
                        ? Math.max(MIN_OPEN_RATE / 2, 1.2 * load.throughput())
                        : Math.max(MIN_OPEN_RATE, 2 * load.throughput()));
    }

    Permit acquire(double now) {
        if (inFlight == 0 && window.servedCount() == 0) {
            // Idle time says nothing about throughput.
            openWindow(now);
        }
        Permit permit = new Permit(now, ++inFlight, probe != null && probe.hadBegunAt(now) ? probe : null);
        counted.add(permit);
        if (probe != null) {
            probe.admitted(permit);
        }
        return permit;
    }

    void release(Permit permit, RouteLimiter.Result reported, double latency, double now) {
        inFlight--;
        counted.remove(permit);
        // A caller that cancels early, while other requests are being served, is not a sign of overload.
        boolean cancelledEarly = latency < baseline.tooSlow() && now - servedAt < MAX_WINDOW / 2;
        RouteLimiter.Result result =
                reported == RouteLimiter.Result.ABANDONED && cancelledEarly ? RouteLimiter.Result.FAILED : reported;
        servedAt = result == RouteLimiter.Result.SERVED ? now : servedAt;
        givenUp |= result == RouteLimiter.Result.ABANDONED;
        if (probe != null) {
            probe.ended(permit, result, latency, now);
            return;
        }
        if (settling) {
            // Until the requests that followed a probe begin to end, throughput would read low.
            settling = permit.admittedAt < probedAt;
            openWindow(now);
            return;
        }
        window.record(result, latency, permit.concurrency);
        double length = now - window.start;
        if (length >= Math.max(MIN_WINDOW, baseline.latency())
                && window.servedCount() + window.abandonedCount() >= (length < MAX_WINDOW ? MIN_SAMPLES : 1)) {
            closeWindow(window, now);
            openWindow(now);
        }
    }

    private void closeWindow(LatencyWindow closed, double now) {
        if (closed.servedCount() == 0) {
            // Every request was abandoned, so there is no latency sample. This is the strongest sign of overload.
            if (inFlight > MIN_SAMPLES) {
                load.capAt(load.throughput() / 2);
                startProbe(load.throughput(), Double.POSITIVE_INFINITY, now);
            }
            return;
        }
        lastWindow = closed;
        givenUp = closed.abandonedCount() > 0;
        double measured = closed.throughput(now);
        double throughput = Math.min(measured, closed.littleThroughput());
        boolean reached = reachedAt >= closed.start;
        load.closeWindow(throughput, inFlight / closed.mean(), now - closed.start, reached);
        if (reached
                || !load.hasRisen()
                || closed.mean() - closed.noise() > baseline.latency() + baseline.allowance() / 2) {
            keepingUpSince = now;
        } else if (now - keepingUpSince > ACCEPT_LOAD_AFTER) {
            load.accept();
        }
        boolean saturated = saturation != null;
        boolean pilingUp = !saturated && isPilingUp(closed, now);
        boolean moreLoad = load.hasRisen() || (saturated && reached) || pilingUp;
        if (saturation != null) {
            saturation.record(throughput, closed.mean(), now);
        }
        if (!baseline.isKnown()) {
            baseline.set(closed);
        }
        // A saturated route's limit already falls as its latency rises.
        double tolerated = (saturated ? 4 : moreLoad && baseline.latency() < MIN_GRACE ? 1 : 2) * baseline.allowance();
        boolean slow = closed.mean() - closed.noise() > baseline.latency() + tolerated || pilingUp;
        boolean swamped = slowdown.isSwamped(measured, closed.servedCount(), inFlight - inFlightBefore);
        boolean tooLong = slowdown.needsProbe(slow, closed.mean(), measured, inFlight, reached, now);
        if (!slow) {
            followBaseline(closed, now);
        } else if (!reached && inFlight <= inFlightBefore + closed.servedCount() / 10 && closed.abandonedCount() == 0) {
            baseline.widen(closed);
        } else if (swamped || closed.abandonedCount() > closed.servedCount() / 10 + 1) {
            givenUp = true;
            startProbe(throughput, Double.POSITIVE_INFINITY, now);
        } else if (moreLoad) {
            startProbe(throughput, baseline.latency() + MAX_RESIDUAL_WAIT, now);
        } else if (tooLong) {
            // Queueing is unlikely, so the probe starts with only a small cut in concurrency.
            startProbe(throughput, Math.max(0.75 * closed.mean(), baseline.latency()), 0.8 * closed.mean(), now);
        }
    }

    /** At a surge's onset, the few replies are those that got past the backlog, so their latency does not show it. */
    private boolean isPilingUp(LatencyWindow closed, double now) {
        return (load.hasRisen() || loopIsBehind)
                && baseline.latency() < baseline.allowance()
                && inFlight - inFlightBefore > 4 * closed.servedCount()
                && overdue(now) > load.throughput() * baseline.tooSlow();
    }

    private long overdue(double now) {
        return counted.stream()
                .filter(permit -> now - permit.admittedAt > baseline.goal())
                .count();
    }

    /** A saturated route's latency always includes queueing, so only a probe can check its baseline. */
    private void followBaseline(LatencyWindow closed, double now) {
        if (saturation == null || closed.mean() < baseline.latency()) {
            baseline.follow(closed);
        }
        if (saturation != null
                && now - probedAt > LATENCIES_BETWEEN_PROBES * baseline.goal()
                && baseline.latency() > baseline.allowance()) {
            startProbe(saturation.capacity(), baseline.tooSlow(), now);
        }
    }

    private void openWindow(double now) {
        window = new LatencyWindow(now);
        inFlightBefore = inFlight;
        loopIsBehind = false;
        load.openWindow();
    }

    private void startProbe(double throughput, double toBeat, double now) {
        startProbe(throughput, baseline.latency(), toBeat, now);
    }

    /** Starts a probe whose limit is 80% of the concurrency that Little's law gives for this throughput and latency. */
    private void startProbe(double throughput, double latency, double toBeat, double now) {
        // One window's throughput can be far too low, as when its replies come in a batch.
        rate = saturation != null ? Math.max(throughput, saturation.capacity() / 2) : throughput;
        probe = new Probe(0.8 * rate * latency, inFlight, lastWindow, toBeat, baseline, now);
    }

    private void conclude(Probe running, double now) {
        LatencyWindow cohort = running.result(now);
        if (cohort == null) {
            return;
        }
        probe = null;
        probedAt = now;
        settling = true;
        reachedAt = now;
        slowdown.probed();
        openWindow(now);
        if (cohort.servedCount() == 0) {
            load.capAt(rate);
            return;
        }
        rate = Math.max(rate, running.drainRate());
        boolean saturated = saturation != null;
        boolean fell = running.foundQueue() || (lastWindow.servedCount() > 0 && cohort.isQuickerThan(lastWindow, 0));
        if (fell && cohort.mean() + cohort.noise() < 0.9 * baseline.latency()) {
            // The baseline itself was measured with a queue in it.
            saturated = true;
            baseline.set(cohort);
            startProbe(rate, baseline.tooSlow(), now);
        } else if (cohort.mean() <= baseline.goal()) {
            saturated |= fell || cohort.servedCount() > MIN_SAMPLES / 2;
        } else if (lastWindow.servedCount() > 0 && lastWindow.mean() > baseline.goal()) {
            saturated |= running.foundQueue() || cohort.isQuickerThan(lastWindow, baseline.allowance());
            baseline.set(fell || cohort.servedCount() > MIN_SAMPLES / 2 ? cohort : lastWindow);
            if (!saturated) {
                slowdown.explained(now);
                load.accept();
            }
        }
        if (saturated) {
            saturation = new Saturation(baseline, rate, now);
        }
    }
}
