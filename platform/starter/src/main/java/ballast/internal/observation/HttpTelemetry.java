package ballast.internal.observation;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import ballast.internal.core.Problem;
import ballast.internal.core.Traces;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.http.Outcome;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.context.propagation.TextMapPropagator;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;

/**
 * A span and a timer for each HTTP exchange, under Spring's usual names and tags. Spring's own observations build and
 * sort their tags for every request; here a timer is looked up, and only sampled spans get attributes.
 */
public final class HttpTelemetry {

    /** The status of an exchange that ended without a reply. */
    public static final int NO_STATUS = 0;

    // Few enough to keep the series count low, with an edge at the usual targets and at each default deadline.
    private static final Duration[] BUCKETS = LongStream.of(
                    1, 2, 5, 10, 25, 50, 100, 250, 500, 1000, 2000, 5000, 10_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);
    private static final Set<HttpMethod> KNOWN_METHODS = Set.of(HttpMethod.values());

    private static final TextMapGetter<HttpHeaders> GETTER =
            (headers, name) -> headers == null ? null : headers.getFirst(name);

    private record Series(@Nullable String upstream, String method, String uri, int status, String error) {}

    private final Tracer tracer;
    private final TextMapPropagator propagator;
    private final MeterRegistry registry;
    private final ConcurrentMap<Series, Timer> timers = new ConcurrentHashMap<>();

    public HttpTelemetry(Tracer tracer, ContextPropagators propagators, MeterRegistry registry) {
        this.tracer = tracer;
        this.propagator = propagators.getTextMapPropagator();
        this.registry = registry;
    }

    /** Prometheus refuses timers of one name unless all have buckets, and Boot's own clients use this name too. */
    public static MeterFilter bucketsForAllClients() {
        DistributionStatisticConfig buckets = DistributionStatisticConfig.builder()
                .serviceLevelObjectives(
                        Stream.of(BUCKETS).mapToDouble(Duration::toNanos).toArray())
                .build();
        return new MeterFilter() {
            @Override
            public DistributionStatisticConfig configure(Meter.Id id, DistributionStatisticConfig config) {
                return id.getName().equals("http.client.requests") ? config.merge(buckets) : config;
            }
        };
    }

    public Measurement startServing(HttpMethod method, HttpHeaders headers) {
        return new Measurement(null, method, propagator.extract(Context.root(), headers, GETTER));
    }

    public Measurement startCalling(String upstream, HttpMethod method, Context parent) {
        return new Measurement(upstream, method, parent);
    }

    private Timer register(Series series) {
        boolean answered = series.status() != NO_STATUS;
        String noStatus = series.upstream() == null ? "UNKNOWN" : "CLIENT_ERROR";
        return Timer.builder(series.upstream() == null ? "http.server.requests" : "http.client.requests")
                .tags(series.upstream() == null ? Tags.empty() : Tags.of("client.name", series.upstream()))
                .tags("method", series.method(), "uri", series.uri())
                .tag("status", answered ? Integer.toString(series.status()) : noStatus)
                .tag("outcome", Outcome.forStatus(series.status()).name())
                .tags("error", series.error(), "exception", series.error())
                .serviceLevelObjectives(BUCKETS)
                .register(registry);
    }

    public final class Measurement {

        private final long startedAt = System.nanoTime();
        private final @Nullable String upstream;
        private final String method;
        private final Span span;
        private final Context trace;

        private Measurement(@Nullable String upstream, HttpMethod method, Context parent) {
            this.upstream = upstream;
            this.method = KNOWN_METHODS.contains(method) ? method.name() : "UNKNOWN";
            span = tracer.spanBuilder(this.method)
                    .setParent(parent)
                    .setSpanKind(upstream == null ? SpanKind.SERVER : SpanKind.CLIENT)
                    .startSpan();
            trace = parent.with(span);
        }

        public Context trace() {
            return trace;
        }

        public void propagateTo(HttpHeaders outgoing) {
            propagator.inject(trace, outgoing, (headers, name, value) -> outgoing.set(name, value));
        }

        /** @param uri a template from a bounded set, never a raw path */
        public void finish(String uri, int status, @Nullable Problem problem) {
            String error = problem == null ? "none" : problem.reason().code();
            Timer timer = timers.computeIfAbsent(
                    new Series(upstream, method, uri, status, error), HttpTelemetry.this::register);
            long nanos = System.nanoTime() - startedAt;
            if (!span.isRecording()) {
                timer.record(nanos, NANOSECONDS);
                return;
            }
            // The histogram takes its exemplar from the current span.
            try (Scope ignored = Traces.enter(trace)) {
                timer.record(nanos, NANOSECONDS);
            }
            timer.getId().getTagsAsIterable().forEach(tag -> span.setAttribute(tag.getKey(), tag.getValue()));
            if (status >= 500 || (problem != null && problem.status() >= 500)) {
                span.setStatus(StatusCode.ERROR, error);
            }
            span.updateName("http " + method.toLowerCase(Locale.ROOT) + " " + uri)
                    .end();
        }
    }
}
