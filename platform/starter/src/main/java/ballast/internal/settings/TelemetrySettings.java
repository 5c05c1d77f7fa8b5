package ballast.internal.settings;

import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Sampling and export use Spring's settings under management.tracing and management.opentelemetry.
 *
 * @param forcedTracesPerSecond Traces sampled only because the caller asked. Enough to debug with, too few to flood.
 * @param logQueue Log lines waiting for stdout. Further ones are dropped and counted. A few megabytes.
 */
public record TelemetrySettings(
        @DefaultValue("100") @MayBeZero int forcedTracesPerSecond,
        @DefaultValue("4096") int logQueue) {}
