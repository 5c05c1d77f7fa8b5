package ballast.internal.core;

import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import reactor.util.context.ContextView;

/** Collects the outcome of each upstream call that has this object in its Reactor context. */
public final class PendingWrites {
    private final AtomicInteger unsettled = new AtomicInteger();
    private volatile boolean anyFailed;

    public static @Nullable PendingWrites of(ContextView context) {
        return context.getOrDefault(PendingWrites.class, null);
    }

    public void callStarted() {
        unsettled.incrementAndGet();
    }

    public void callEnded(boolean failed, boolean mayStillBeApplied) {
        if (failed) {
            anyFailed = true;
        }
        if (!mayStillBeApplied) {
            unsettled.decrementAndGet();
        }
    }

    /**
     * Whether the write may yet be applied.
     *
     * @param inDoubt whether the write ended with an unknown result, such as a time-out. If no upstream call accounts
     *     for that, it came from an untracked resource, such as a database, which may still apply it.
     */
    public boolean mayStillBeApplied(boolean inDoubt) {
        return unsettled.get() > 0 || (inDoubt && !anyFailed);
    }
}
