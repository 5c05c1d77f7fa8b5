package ballast.internal.limit;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * The most frequent names of the last 30 to 60 s, in bounded memory (Misra-Gries). A count is never too high, and is too
 * low by at most 1/64 of all that were added.
 */
public final class HeavyHitters {
    private static final int MAX_NAMES = 64;
    private static final long PERIOD = SECONDS.toNanos(30);

    public record Entry(String name, long count, double share) {}

    private static final class Period {
        final Map<String, Long> counts = new HashMap<>();
        long total;
    }

    private final LongSupplier nanoTime;
    private Period current = new Period();
    private Period previous = new Period();
    private long periodStart;

    public HeavyHitters(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
        periodStart = nanoTime.getAsLong();
    }

    public synchronized void add(String name) {
        rotate();
        current.total++;
        current.counts.merge(name, 1L, Long::sum);
        if (current.counts.size() > MAX_NAMES) {
            current.counts.replaceAll((_, count) -> count - 1);
            current.counts.values().removeIf(count -> count == 0);
        }
    }

    public synchronized List<Entry> top(int limit) {
        rotate();
        Map<String, Long> both = new HashMap<>(previous.counts);
        current.counts.forEach((name, count) -> both.merge(name, count, Long::sum));
        double total = (double) previous.total + current.total;
        return both.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .limit(limit)
                .map(entry -> new Entry(entry.getKey(), entry.getValue(), entry.getValue() / total))
                .toList();
    }

    private void rotate() {
        long periods = (nanoTime.getAsLong() - periodStart) / PERIOD;
        if (periods > 0) {
            previous = periods == 1 ? current : new Period();
            current = new Period();
            periodStart += periods * PERIOD;
        }
    }
}
