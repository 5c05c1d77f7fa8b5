package ballast.internal.runtime;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.util.concurrent.EventExecutor;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A time limit that runs on an event loop, where busy worker pools cannot delay it. Moving it later costs no
 * scheduling, so it can follow every buffer of a stream.
 */
public final class LoopTimer {

    private final ScheduledExecutorService loop;
    private final LongSupplier nanoTime;
    private final Runnable action;

    private @Nullable Future<?> wakeUp;
    private long wakeAt;
    private long dueAt;
    private boolean armed;
    private boolean disposed;

    public LoopTimer(EventExecutor loop, Runnable action) {
        this.loop = loop;
        this.nanoTime = loop.ticker()::nanoTime;
        this.action = action;
    }

    /** Replaces any earlier time. */
    public synchronized void setIn(Duration delay) {
        if (disposed) {
            return;
        }
        armed = true;
        dueAt = nanoTime.getAsLong() + delay.toNanos();
        if (wakeUp == null || dueAt - wakeAt < 0) {
            wakeIn(delay.toNanos());
        }
    }

    public synchronized void pause() {
        armed = false;
    }

    public synchronized void dispose() {
        disposed = true;
        armed = false;
        if (wakeUp != null) {
            wakeUp.cancel(false);
        }
    }

    private void wakeIn(long nanos) {
        if (wakeUp != null) {
            wakeUp.cancel(false);
        }
        wakeAt = dueAt;
        wakeUp = loop.schedule(this::wake, nanos, NANOSECONDS);
    }

    private void wake() {
        if (isDue()) {
            action.run();
        }
    }

    private synchronized boolean isDue() {
        wakeUp = null;
        if (!armed) {
            return false;
        }
        long left = dueAt - nanoTime.getAsLong();
        if (left > 0) {
            wakeIn(left);
            return false;
        }
        armed = false;
        return true;
    }
}
