package ballast.internal.core;

import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import reactor.util.context.ContextView;

/** Hears the outcome of each upstream call that is made with it in the Reactor context. */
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
     * @param inDoubt whether the change ended in a way that leaves open what happened, as a time-out does. Unless an
     *     upstream call explains that, it came from something unseen, such as a database, which may carry on.
     */
    public boolean mayStillBeApplied(boolean inDoubt) {
        return unsettled.get() > 0 || (inDoubt && !anyFailed);
    }
}
