package ballast.internal.security;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts every refused token by reason, and logs a sample. */
final class RefusalReporter {

    private static final Logger log = LoggerFactory.getLogger(RefusalReporter.class);

    // For each reason, so that a flood of one kind can neither fill the log nor hide another.
    private static final Duration LOG_EVERY = Duration.ofMinutes(1);

    private record Tally(Counter counter, AtomicReference<Instant> quietUntil) {}

    private final Map<Refusal, Tally> tallies = new EnumMap<>(Refusal.class);
    private final InstantSource clock;

    RefusalReporter(MeterRegistry registry, InstantSource clock) {
        this.clock = clock;
        for (Refusal reason : Refusal.values()) {
            Counter counter = registry.counter("ballast.tokens.refused", "reason", reason.code());
            tallies.put(reason, new Tally(counter, new AtomicReference<>(Instant.MIN)));
        }
    }

    void report(TokenRefusedException refusal) {
        Tally tally = requireNonNull(tallies.get(refusal.reason()));
        tally.counter().increment();
        Instant now = clock.instant();
        Instant quietUntil = tally.quietUntil().get();
        if (!now.isBefore(quietUntil) && tally.quietUntil().compareAndSet(quietUntil, now.plus(LOG_EVERY))) {
            log.atInfo()
                    .addKeyValue("reason", refusal.reason().code())
                    .log("A token was refused ({}): {}", refusal.reason().code(), refusal.explanation());
        }
    }
}
