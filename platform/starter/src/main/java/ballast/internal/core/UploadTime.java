package ballast.internal.core;

/**
 * How long a body has spent being sent, which is no wait for its receiver. One thread may update it, and any may read
 * it. Times are nanoseconds since the exchange began.
 */
public final class UploadTime {

    private static final long NOT_UNDER_WAY = -1;

    private volatile long since = NOT_UNDER_WAY;
    private volatile long earlier;

    /** Has no effect if nothing changes. */
    public void setUnderWay(boolean underWay, long now) {
        if (underWay != isUnderWay()) {
            earlier = until(now);
            since = underWay ? now : NOT_UNDER_WAY;
        }
    }

    public boolean isUnderWay() {
        return since != NOT_UNDER_WAY;
    }

    public long until(long now) {
        long start = since;
        return earlier + (start == NOT_UNDER_WAY ? 0 : now - start);
    }
}
