package ballast.internal.limit;

/** A route's own latency, without queueing, and how much waiting is allowed on top. Times are in seconds. */
final class Baseline {
    // Assumed until the first replies have come.
    private static final double GUESS = 0.25;

    private final double queueTarget;
    private boolean known;
    private double latency = GUESS;
    private double deviation;

    Baseline(double queueTarget) {
        this.queueTarget = queueTarget;
    }

    boolean isKnown() {
        return known;
    }

    void set(LatencyWindow window) {
        known = true;
        latency = window.mean();
        deviation = window.deviation();
    }

    /** Quick to fall and slow to rise, so that a growing queue is not taken for the route's own latency. */
    void follow(LatencyWindow window) {
        double error = Math.min(window.mean() - latency, allowance());
        latency += error / (window.mean() + window.noise() < latency ? 2 : 32);
        deviation += (window.deviation() - deviation) / (window.deviation() < deviation ? 8 : 32);
    }

    /**
     * Raises the deviation for a route that is slower but keeps up. Queueing adds little variance, so it barely affects
     * this.
     */
    void widen(LatencyWindow window) {
        follow(window);
        deviation += Math.max(0, window.deviation() - window.mean() / 4 - deviation) / 2;
    }

    double latency() {
        return latency;
    }

    /** The queueing delay allowed: the queue target, or more for a route whose latency is high or variable. */
    double allowance() {
        return Math.max(queueTarget, Math.max(deviation, latency / 8));
    }

    /** The target latency while the route is saturated. */
    double goal() {
        return latency + allowance();
    }

    double tooSlow() {
        return latency + 2 * allowance();
    }
}
