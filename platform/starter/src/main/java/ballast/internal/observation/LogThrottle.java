package ballast.internal.observation;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** Rate-limits a log line that could otherwise repeat with every request. */
public final class LogThrottle {

    // Shows that a fault goes on, and when it ended, in six lines a minute.
    private static final long INTERVAL_NANOS = Duration.ofSeconds(10).toNanos();

    private final LongSupplier nanoTime;
    private final AtomicLong nextAt;

    public LogThrottle(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
        this.nextAt = new AtomicLong(nanoTime.getAsLong());
    }

    public boolean tryAcquire() {
        long now = nanoTime.getAsLong();
        long next = nextAt.get();
        return now - next >= 0 && nextAt.compareAndSet(next, now + INTERVAL_NANOS);
    }
}
