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

    private enum State {
        PAUSED,
        SET,
        FIRED,
        DISPOSED
    }

    private final ScheduledExecutorService loop;
    private final LongSupplier nanoTime;
    private final Runnable action;

    private @Nullable Future<?> wakeUp;
    private long wakeAt;
    private long dueAt;
    private State state = State.PAUSED;

    public LoopTimer(EventExecutor loop, Runnable action) {
        this.loop = loop;
        this.nanoTime = loop.ticker()::nanoTime;
        this.action = action;
    }

    /** Replaces any earlier time. */
    public synchronized void setIn(Duration delay) {
        if (state == State.DISPOSED) {
            return;
        }
        state = State.SET;
        dueAt = nanoTime.getAsLong() + delay.toNanos();
        if (wakeUp == null || dueAt - wakeAt < 0) {
            wakeIn(delay.toNanos());
        }
    }

    public synchronized void pause() {
        if (state != State.DISPOSED) {
            state = State.PAUSED;
        }
    }

    /**
     * Whether it has fired, and has not since been set, paused or disposed. The action runs outside the timer's lock, so
     * if other threads use the timer, the action must ask this under the lock that they hold when they do.
     */
    public synchronized boolean hasFired() {
        return state == State.FIRED;
    }

    public synchronized void dispose() {
        state = State.DISPOSED;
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
        if (fireIfDue()) {
            action.run();
        }
    }

    private synchronized boolean fireIfDue() {
        wakeUp = null;
        if (state != State.SET) {
            return false;
        }
        long left = dueAt - nanoTime.getAsLong();
        if (left > 0) {
            wakeIn(left);
            return false;
        }
        state = State.FIRED;
        return true;
    }
}
