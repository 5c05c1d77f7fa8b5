package ballast.internal.runtime;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.channel.DefaultEventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.util.concurrent.AbstractEventExecutor;
import io.netty.util.concurrent.DefaultPromise;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.ScheduledFuture;
import io.netty.util.concurrent.Ticker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Delayed;
import java.util.concurrent.TimeUnit;

/** An event loop whose time moves, and whose timers run, only when a test says so. Any thread may set a timer. */
public final class ManualLoop extends AbstractEventExecutor implements Ticker {

    private final List<Timer> timers = new ArrayList<>();
    private volatile long now;
    private int scheduled;

    /** Moves the clock, and runs the timers that are then due on the calling thread. */
    public void advance(Duration time) {
        synchronized (this) {
            now = now + time.toNanos();
        }
        for (Timer timer = takeDue(); timer != null; timer = takeDue()) {
            timer.task.run();
        }
    }

    public synchronized long pendingTimers() {
        return timers.stream().filter(timer -> !timer.isCancelled()).count();
    }

    synchronized int timersScheduled() {
        return scheduled;
    }

    private synchronized Timer takeDue() {
        for (Timer timer : timers) {
            if (timer.dueAt <= now && timer.setUncancellable()) {
                timers.remove(timer);
                return timer;
            }
        }
        return null;
    }

    @Override
    public synchronized ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
        scheduled++;
        timers.add(new Timer(task, now + unit.toNanos(delay)));
        return timers.getLast();
    }

    @Override
    public void execute(Runnable task) {
        schedule(task, 0, NANOSECONDS);
    }

    /** For code that wants a group of loops. */
    public EventLoopGroup asGroup() {
        return new DefaultEventLoop() {
            @Override
            public Iterator<EventExecutor> iterator() {
                return ManualLoop.this.iterator();
            }
        };
    }

    @Override
    public Ticker ticker() {
        return this;
    }

    @Override
    public long initialNanoTime() {
        return 0;
    }

    @Override
    public long nanoTime() {
        return now;
    }

    @Override
    public void sleep(long delay, TimeUnit unit) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean inEventLoop(Thread thread) {
        return true;
    }

    @Override
    public boolean isShuttingDown() {
        return false;
    }

    @Override
    public boolean isShutdown() {
        return false;
    }

    @Override
    public boolean isTerminated() {
        return false;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
        return false;
    }

    @Override
    public Future<?> terminationFuture() {
        throw new UnsupportedOperationException();
    }

    @Override
    public Future<?> shutdownGracefully(long quietPeriod, long timeout, TimeUnit unit) {
        throw new UnsupportedOperationException();
    }

    @Override
    @Deprecated
    public void shutdown() {
        throw new UnsupportedOperationException();
    }

    private final class Timer extends DefaultPromise<Void> implements ScheduledFuture<Void> {

        private final Runnable task;
        private final long dueAt;

        Timer(Runnable task, long dueAt) {
            super(ManualLoop.this);
            this.task = task;
            this.dueAt = dueAt;
        }

        @Override
        public long getDelay(TimeUnit unit) {
            return unit.convert(dueAt - now, NANOSECONDS);
        }

        @Override
        public int compareTo(Delayed other) {
            return Long.compare(getDelay(NANOSECONDS), other.getDelay(NANOSECONDS));
        }
    }
}
