package ballast.internal.admission;

import static java.util.Objects.requireNonNull;

import ballast.internal.core.Cause;
import ballast.internal.core.Priority;
import ballast.internal.core.Problem;
import ballast.internal.limit.HeavyHitters;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * Counts shed requests by priority and by caller. Callers are not metric tags, since their cardinality is unbounded.
 */
public final class Refusals {
    // Enough to tell one noisy caller from a crowd.
    private static final int CALLERS_SHOWN = 5;

    private final Map<Priority, Counter> byPriority = new EnumMap<>(Priority.class);
    private final HeavyHitters byCaller = new HeavyHitters(System::nanoTime);

    Refusals(MeterRegistry registry) {
        for (Priority priority : Priority.values()) {
            byPriority.put(priority, registry.counter("ballast.shed", "priority", priority.code()));
        }
        Gauge.builder(
                        "ballast.shed.heaviest.share",
                        () -> byCaller.top(1).stream()
                                .mapToDouble(HeavyHitters.Entry::share)
                                .sum())
                .register(registry);
    }

    /** The callers that were refused most in the last minute. */
    public List<HeavyHitters.Entry> heaviestCallers() {
        return byCaller.top(CALLERS_SHOWN);
    }

    Problem refuse(Priority priority, String caller, String detail) {
        requireNonNull(byPriority.get(priority)).increment();
        byCaller.add(caller);
        return new Problem(Cause.OVERLOADED, detail);
    }
}
