package ballast.internal.core;

/** The state of a queue that a request has come through. A later queue cannot see the load that this one holds back. */
public enum Pressure {
    NONE,
    /** Requests have waited there for longer than its target. */
    BACKLOG,
    SHEDDING
}
