package ballast.internal.actuate;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** The recent past of one running total, from readings of it. Times are since any fixed moment. */
final class History {

    private static final Duration MINUTE = Duration.ofMinutes(1);

    /** @param secondsAgo since it last rose, as nearly as the readings tell, or null if it never has */
    record Count(long total, long lastMinute, @Nullable Long secondsAgo) {}

    private record Rise(Duration at, long by) {}

    private final Deque<Rise> rises = new ArrayDeque<>();
    private long total;
    private @Nullable Duration roseAt;

    Count read(long reading, Duration now) {
        if (reading > total) {
            rises.add(new Rise(now, reading - total));
            roseAt = now;
        } else if (reading < total) {
            // The warm-up's meters have been removed.
            rises.clear();
        }
        total = reading;
        rises.removeIf(rise -> now.minus(rise.at()).compareTo(MINUTE) > 0);
        return new Count(
                total,
                rises.stream().mapToLong(Rise::by).sum(),
                roseAt == null ? null : now.minus(roseAt).toSeconds());
    }
}
