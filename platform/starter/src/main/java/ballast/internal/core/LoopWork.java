package ballast.internal.core;

import com.google.errorprone.annotations.MustBeClosed;
import io.netty.util.concurrent.FastThreadLocal;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Lets another thread see which request an event loop is running. */
public final class LoopWork {
    private static final FastThreadLocal<LoopWork> OF_THREAD = new FastThreadLocal<>();

    private final AtomicReference<Context> trace = new AtomicReference<>(Context.root());

    /** Follows the calling thread from now on. */
    public void attach() {
        OF_THREAD.set(this);
    }

    public @Nullable RequestContext request() {
        return RequestContext.in(trace.getAcquire());
    }

    /** Makes the trace current, for this thread and for whoever follows it. */
    @MustBeClosed
    @SuppressWarnings("MustBeClosedChecker") // The returned scope closes it.
    static Scope enter(Context next) {
        Scope scope = next.makeCurrent();
        LoopWork work = OF_THREAD.getIfExists();
        if (work == null) {
            return scope;
        }
        Context previous = work.trace.getPlain();
        work.trace.setRelease(next);
        return () -> {
            work.trace.setRelease(previous);
            scope.close();
        };
    }
}
