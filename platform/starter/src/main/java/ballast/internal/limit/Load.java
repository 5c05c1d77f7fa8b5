package ballast.internal.limit;

/** Compares a route's arrival rate with its usual throughput. Rates are per second. */
final class Load {
    // The moving average's span, in seconds. Long enough that a rise over several seconds still stands out.
    private static final double MEMORY = 10;

    private int arrivals;
    private double excess;
    private double observed;
    private double usual;
    private double recent;

    void arrived() {
        arrivals++;
    }

    void openWindow() {
        arrivals = 0;
    }

    /**
     * @param turnover the rate that the requests in flight imply, for callers that wait for their replies
     * @param heldBack whether some arrivals had to wait, and so may be more than the route can serve
     */
    void closeWindow(double throughput, double turnover, double seconds, boolean heldBack) {
        if (Math.max(arrivals / seconds, turnover) < usual / 4) {
            // Load has dropped sharply, so the old throughput is out of date. The upstream may have been scaled down
            // too.
            observed = 0;
            recent = 0;
        }
        // CUSUM change detection, which finds a small sustained rise as reliably as a large one.
        excess = observed == 0 ? 0 : Math.clamp(excess + arrivals - 1.25 * usual * seconds, 0, 20 + usual / 4);
        // A window that spans a long silence must not outweigh the traffic that follows.
        if (!heldBack && seconds < 2) {
            observed = Math.min(MEMORY, observed + seconds);
            usual += (arrivals / seconds - usual) * Math.min(1, seconds / observed);
        }
        recent = Math.max(throughput, 0.9 * recent);
    }

    /** Whether the arrival rate is significantly above the usual rate. */
    boolean hasRisen() {
        return observed == 0 || excess > 15 + usual / 20;
    }

    /** What the route can be expected to serve. It falls slowly, so that a stall does not shrink the limit. */
    double throughput() {
        return Math.max(recent, usual);
    }

    /** Accepts the current load as usual, once it is known not to be slowing the route. */
    void accept() {
        usual = Math.max(usual, recent);
        observed = Math.max(observed, 1);
        excess = 0;
    }

    /** Lowers the estimates to a measured capacity. */
    void capAt(double throughput) {
        recent = Math.min(recent, throughput);
        usual = Math.min(usual, throughput);
    }
}
