package ballast.internal.limit;

import org.jspecify.annotations.Nullable;

/** One request's admission to a route. Compared by identity. */
final class Permit {
    /** In seconds. */
    final double admittedAt;
    /** The requests in flight then, this one included. */
    final int concurrency;

    final @Nullable Probe probe;

    Permit(double admittedAt, int concurrency, @Nullable Probe probe) {
        this.admittedAt = admittedAt;
        this.concurrency = concurrency;
        this.probe = probe;
    }
}
