package ballast.internal.limit;

/** Latency and outcome statistics for the requests that ended in one time window. Times are in seconds. */
final class LatencyWindow {
    final double start;
    private int served;
    private int abandoned;
    private double sum;
    private double sumOfSquares;
    private long sumOfConcurrency;

    LatencyWindow(double start) {
        this.start = start;
    }

    /** @param concurrency the requests in flight when this one was admitted, itself included */
    void record(RouteLimiter.Result result, double latency, int concurrency) {
        if (result == RouteLimiter.Result.SERVED) {
            served++;
            sum += latency;
            sumOfSquares += latency * latency;
            sumOfConcurrency += concurrency;
        } else if (result == RouteLimiter.Result.ABANDONED) {
            abandoned++;
        }
    }

    int servedCount() {
        return served;
    }

    int abandonedCount() {
        return abandoned;
    }

    double total() {
        return sum;
    }

    double mean() {
        return sum / served;
    }

    double deviation() {
        return Math.sqrt(Math.max(0, sumOfSquares / served - mean() * mean()));
    }

    /** How far the mean may be off by chance: two standard errors. */
    double noise() {
        return 2 * deviation() / Math.sqrt(served);
    }

    /** Whether this window's mean latency is lower by more than the margin, and by more than the sampling error. */
    boolean isQuickerThan(LatencyWindow other, double margin) {
        return other.mean() - mean() > margin + 2.5 * other.deviation() * Math.sqrt(1.0 / served + 1.0 / other.served);
    }

    double throughput(double now) {
        return served / (now - start);
    }

    /** Throughput by Little's law, which is not distorted by replies that arrive in batches. */
    double littleThroughput() {
        return sumOfConcurrency / sum;
    }
}
