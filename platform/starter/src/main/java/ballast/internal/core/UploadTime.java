package ballast.internal.core;

/**
 * How long a body has spent being sent, which is no wait for its receiver. One thread may update it, and any may read
 * it. Times are nanoseconds since the exchange began.
 */
public final class UploadTime {

    private record State(boolean underWay, long since, long earlier) {}

    private static final State NOT_BEGUN = new State(false, 0, 0);

    private volatile State state = NOT_BEGUN;

    /** Has no effect if nothing changes. */
    public void setUnderWay(boolean underWay, long now) {
        if (underWay != isUnderWay()) {
            state = new State(underWay, now, until(now));
        }
    }

    public boolean isUnderWay() {
        return state.underWay();
    }

    public long until(long now) {
        State known = state;
        return known.earlier() + (known.underWay() ? Math.max(0, now - known.since()) : 0);
    }
}
