package ballast.internal.limit;

/** The resource that a queue's requests wait for: an event loop or a route. */
interface Server {
    /** False while it may have spare capacity, in which case a long queue does not prove overload. */
    boolean isSaturated();

    /** False if there is no sign of overload, in which case every waiter is expected to be served. */
    boolean mayBeOverloaded();

    /** The most that it can serve in a second, or infinity if that is not known. */
    double maxRate();

    int inProgress();
}
