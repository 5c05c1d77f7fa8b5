package ballast.autoconfigure;

import ballast.internal.observation.HttpObservations;
import ballast.internal.observation.HttpTelemetry;
import ballast.internal.observation.HttpTimers;
import ballast.internal.observation.LostSignals;
import ballast.internal.observation.ObservedExchange;
import ballast.internal.observation.ProblemTraceIds;
import ballast.internal.observation.RationedSampler;
import ballast.internal.settings.Settings;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.binder.netty4.NettyAllocatorMetrics;
import io.micrometer.core.instrument.config.MeterFilter;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufAllocatorMetricProvider;
import io.netty.util.internal.PlatformDependent;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.boot.micrometer.tracing.autoconfigure.TracingProperties;
import org.springframework.boot.micrometer.tracing.opentelemetry.autoconfigure.OpenTelemetryTracingAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import reactor.core.scheduler.Schedulers;

/** A span and a timer for each exchange, and a trace that follows a request across Reactor's schedulers. */
@AutoConfiguration(before = {OpenTelemetryTracingAutoConfiguration.class, MetricsAutoConfiguration.class})
@EnableConfigurationProperties(TracingProperties.class)
@Import({LostSignals.class, HttpObservations.class, ProblemTraceIds.class})
public final class BallastObservationAutoConfiguration {

    /** With tracing off, as in a test slice, errors and log lines still need a trace id. */
    @Bean
    HttpTelemetry ballastHttpTelemetry(
            ObjectProvider<Tracer> tracer,
            ObjectProvider<ContextPropagators> propagators,
            MeterRegistry registry,
            HttpObservations observations) {
        Schedulers.onScheduleHook("ballast.trace", task -> Context.current().wrap(task));
        return new HttpTelemetry(
                tracer.getIfAvailable(() -> SdkTracerProvider.builder()
                        .setSampler(Sampler.alwaysOff())
                        .build()
                        .get("ballast")),
                propagators.getIfAvailable(ContextPropagators::noop),
                registry,
                observations);
    }

    /** Unordered, so that it comes after an application's own meter handler and before Boot's. */
    @Bean
    ObservedExchange.Timing ballastObservedTiming() {
        return new ObservedExchange.Timing();
    }

    @Bean
    @ConditionalOnMissingBean
    @ConditionalOnProperty(
            name = "management.opentelemetry.tracing.sampler",
            havingValue = "parent-based-trace-id-ratio",
            matchIfMissing = true)
    Sampler ballastSampler(TracingProperties tracing, Settings settings) {
        Sampler byChance = Sampler.traceIdRatioBased(tracing.getSampling().getProbability());
        return Sampler.parentBasedBuilder(byChance)
                .setRemoteParentSampled(
                        new RationedSampler(byChance, settings.telemetry().forcedTracesPerSecond(), System::nanoTime))
                .build();
    }

    @Bean
    static MeterFilter ballastClientBuckets() {
        return HttpTimers.bucketsForAllClients();
    }

    /** Netty's pooled buffers are invisible to the JVM's own buffer metrics. */
    @Bean
    MeterBinder ballastDirectMemory() {
        return registry -> {
            if (ByteBufAllocator.DEFAULT instanceof ByteBufAllocatorMetricProvider allocator) {
                new NettyAllocatorMetrics(allocator).bindTo(registry);
            }
            Gauge.builder("ballast.direct.memory.limit", PlatformDependent::maxDirectMemory)
                    .baseUnit("bytes")
                    .register(registry);
        };
    }
}
