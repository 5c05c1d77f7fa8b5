package ballast.internal.limit;

import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An experiment that tells an overloaded route from one that is only slow. It lets the requests in flight drain to a
 * lower number, and times cohorts of those that it admits then, for as long as their latency keeps falling.
 * Times are in seconds.
 */
final class Probe {
    private static final int COHORT = 10;
    // The backlog of other routes, or of callers that have gone, gets this long to clear.
    private static final double MAX_TIME = 3;

    private final Baseline baseline;
    private final double longestGap;
    private final Set<Permit> unfinished = new HashSet<>();
    private LatencyWindow cohort = new LatencyWindow(0);
    private int limit;
    private int cohortSize;
    private int older;
    private final LatencyWindow drained;
    private final double unevenness;
    private double peak;
    private boolean foundQueue;
    private int newer;
    private final double toBeat;
    private double previous = Double.POSITIVE_INFINITY;
    private double servedAt;
    private double expiresAt = Double.POSITIVE_INFINITY;

    /**
     * @param toBeat the latency past which the first cohort shows that holding requests back does not help
     */
    Probe(double limit, int inFlight, LatencyWindow before, double toBeat, Baseline baseline, double now) {
        this.limit = Math.max(AdaptiveLimit.MIN_LIMIT, (int) limit);
        older = inFlight;
        double latency = before.servedCount() == 0 ? 0 : before.mean();
        unevenness = latency == 0 ? 0 : before.deviation() / latency;
        longestGap = Math.max(latency, baseline.tooSlow());
        this.toBeat = toBeat;
        this.baseline = baseline;
        servedAt = now;
        peak = latency;
        drained = new LatencyWindow(now);
    }

    /** Whether a cohort was clearly quicker than the requests that had been in flight before it. */
    boolean foundQueue() {
        return foundQueue;
    }

    /** False once the cohort is sure to be slow. Its latency is still awaited, but nobody need wait with it. */
    boolean restricts(double now) {
        double atLeast = cohort.total()
                + unfinished.stream()
                        .mapToDouble(permit -> now - permit.admittedAt)
                        .sum();
        // What the callers that gave up had started may still be in the queue that the cohort joined.
        boolean hiddenBacklog = drained.abandonedCount() > COHORT || Double.isInfinite(toBeat);
        double overdue =
                Math.min(toBeat, peak + baseline.allowance()) * Math.max(1, cohort.servedCount() + unfinished.size());
        return now < expiresAt && (foundQueue || hiddenBacklog || atLeast <= overdue);
    }

    boolean hasRoom(double now) {
        // Once replies stop coming, what is left is uploading or hanging, and will not drain.
        return newer + (now - servedAt > longestGap ? 0 : older) < limit;
    }

    void admitted(Permit permit) {
        newer++;
        if (cohortSize == 0) {
            cohort = new LatencyWindow(permit.admittedAt);
            expiresAt = Math.min(expiresAt, permit.admittedAt + MAX_TIME);
        }
        if (!isFull(permit.admittedAt)) {
            cohortSize++;
            unfinished.add(permit);
        }
    }

    void ended(Permit permit, RouteLimiter.Result result, double latency, double now) {
        if (equals(permit.probe)) {
            newer--;
        } else {
            older--;
            drained.record(result, latency, permit.concurrency);
            peak += result == RouteLimiter.Result.SERVED ? (latency - peak) / 4 : 0;
        }
        servedAt = result == RouteLimiter.Result.SERVED ? now : servedAt;
        if (unfinished.remove(permit)) {
            cohort.record(result, latency, permit.concurrency);
        }
    }

    /** The last cohort, once there is no more to learn. It may hold no reply. */
    @Nullable
    LatencyWindow result(double now) {
        if (now > expiresAt) {
            return cohort;
        }
        if (!isFull(now) || !unfinished.isEmpty()) {
            return null;
        }
        if (cohort.servedCount() > 0 && drained.servedCount() > 0) {
            // On an uneven route, the requests in flight at any moment are the slow ones, even with no queue.
            foundQueue |= cohort.isQuickerThan(drained, Math.max(baseline.allowance(), unevenness * drained.mean()));
        }
        boolean mayFall = cohort.abandonedCount() > cohort.servedCount()
                || (cohort.mean() > baseline.goal() && cohort.mean() < previous - baseline.allowance() / 4);
        if (!mayFall || !restricts(now)) {
            return cohort;
        }
        previous = cohort.abandonedCount() > 0 ? previous : cohort.mean();
        // While not even these few are served, letting more in could only prolong the backlog.
        expiresAt = cohort.servedCount() == 0 ? now + MAX_TIME : expiresAt;
        cohort = new LatencyWindow(now);
        cohortSize = 0;
        // Other routes may be using the same bottleneck.
        limit = Math.max(AdaptiveLimit.MIN_LIMIT, limit / 2);
        return null;
    }

    private boolean isFull(double now) {
        return cohortSize == COHORT || (cohortSize > 0 && now - cohort.start > baseline.tooSlow());
    }
}
