package ballast.internal.database;

import ballast.internal.core.Problem;
import ballast.internal.core.RequestContext;
import org.jspecify.annotations.Nullable;

/** One use of a pool, from asking for a connection to giving it back. */
abstract class DatabaseCall {

    final @Nullable RequestContext request;

    /** Whether its connection dates from before an outage, and has not answered since. */
    volatile boolean suspect;

    DatabaseCall(@Nullable RequestContext request) {
        this.request = request;
    }

    /** Ends its wait for a connection. Does nothing if it has one by now. */
    abstract void refuse(Problem problem);

    /** Whether it has given its connection back without saying so. */
    boolean isFinished() {
        return false;
    }

    /** Whether its connection will never be given back. */
    boolean isLeaked() {
        return false;
    }

    /** Whether nobody is waiting for its result any more. */
    abstract boolean isAbandoned();

    /** Closes its connection under it, without blocking. */
    abstract void abort();
}
