package ballast.internal.limit;

/**
 * The limit of a route that has been found saturated: by Little's law, its capacity times its target latency. Times are
 * in seconds.
 */
final class Saturation {
    // How long the limit may go unused before it is lifted.
    private static final double LIFT_AFTER = 1;
    // Capacity is the recent peak of throughput, so that a GC pause or a noisy neighbour does not shrink the limit.
    private static final double PEAK_MEMORY = 2;
    // While nothing queues, the limit itself is the bottleneck, and grows by this much a window.
    private static final double HEADROOM = 1.25;

    private final Baseline baseline;
    private double capacity;
    private double measuredAt;
    private boolean queueing = true;

    Saturation(Baseline baseline, double capacity, double now) {
        this.baseline = baseline;
        this.capacity = capacity;
        measuredAt = now;
    }

    void record(double throughput, double latency, double now) {
        capacity = Math.max(throughput, capacity * Math.exp((measuredAt - now) / PEAK_MEMORY));
        measuredAt = now;
        queueing = latency > baseline.latency() + baseline.allowance() / 4;
    }

    double capacity() {
        return capacity;
    }

    double limit() {
        return Math.max(AdaptiveLimit.MIN_LIMIT, capacity * baseline.goal()) * (queueing ? 1 : HEADROOM);
    }

    boolean isOver(double unusedFor) {
        return unusedFor > LIFT_AFTER + baseline.goal();
    }
}
