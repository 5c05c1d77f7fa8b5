package ballast.internal.limit;

/** What a queue waits for. */
interface Server {
    /** False while it may yet take more, so that a long queue proves nothing. */
    boolean isSaturated();

    /** False if nothing suggests that it gets more than it can serve, so that all who wait will be served. */
    boolean mayBeOverloaded();

    /** The most that it can serve in a second, or infinity if that is not known. */
    double maxRate();

    int inProgress();
}
