package ballast.internal.limit;

/** What a route is offered, against what it usually serves. Rates are per second. */
final class Load {
    // Seconds. Long enough that a rise over several seconds still stands out.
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
            // What the route served under much more load says little now. Its upstream may have been scaled down too.
            observed = 0;
            recent = 0;
        }
        // A cumulative sum, which shows a small rise that lasts as surely as a large one.
        excess = observed == 0 ? 0 : Math.clamp(excess + arrivals - 1.25 * usual * seconds, 0, 20 + usual / 4);
        // A window that spans a long silence must not outweigh the traffic that follows.
        if (!heldBack && seconds < 2) {
            observed = Math.min(MEMORY, observed + seconds);
            usual += (arrivals / seconds - usual) * Math.min(1, seconds / observed);
        }
        recent = Math.max(throughput, 0.9 * recent);
    }

    /** Whether more has been arriving than usual, by a margin that is no chance. */
    boolean hasRisen() {
        return observed == 0 || excess > 15 + usual / 20;
    }

    /** What the route can be expected to serve. It falls slowly, so that a stall does not shrink the limit. */
    double throughput() {
        return Math.max(recent, usual);
    }

    /** The present load has turned out not to be what slows the route. */
    void accept() {
        usual = Math.max(usual, recent);
        observed = Math.max(observed, 1);
        excess = 0;
    }

    /** The route has turned out to serve no more than this. */
    void capAt(double throughput) {
        recent = Math.min(recent, throughput);
        usual = Math.min(usual, throughput);
    }
}
