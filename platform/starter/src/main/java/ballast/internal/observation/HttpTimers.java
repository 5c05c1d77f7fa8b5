package ballast.internal.observation;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.micrometer.common.KeyValue;
import io.micrometer.common.KeyValues;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.http.Outcome;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import io.micrometer.observation.Observation;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The timers of HTTP exchanges. Their tags are bounded, whatever the application adds. */
public final class HttpTimers {

    static final String SERVER = "http.server.requests";
    static final String CLIENT = "http.client.requests";

    // Few enough to keep the series count low, with an edge at the usual targets and at each default deadline.
    private static final Duration[] BUCKETS = LongStream.of(
                    1, 2, 5, 10, 25, 50, 100, 250, 500, 1000, 2000, 5000, 10_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);
    // For each tag of the application's, which may come from a header. Boot allows as many URIs.
    private static final int MAX_VALUES = 100;

    record Series(@Nullable String upstream, String method, String uri, int status, String error) {

        String name() {
            return upstream == null ? SERVER : CLIENT;
        }

        Tags tags() {
            String noStatus = upstream == null ? "UNKNOWN" : "CLIENT_ERROR";
            return (upstream == null ? Tags.empty() : Tags.of("client.name", upstream))
                    .and("method", method, "uri", uri, "error", error, "exception", error)
                    .and("status", status == HttpTelemetry.NO_STATUS ? noStatus : Integer.toString(status))
                    .and("outcome", Outcome.forStatus(status).name());
        }
    }

    private final MeterRegistry registry;
    private final ConcurrentMap<Series, Timer> timers = new ConcurrentHashMap<>();
    private final ConcurrentMap<String, Set<String>> valuesByTag = new ConcurrentHashMap<>();

    HttpTimers(MeterRegistry registry) {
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
                return id.getName().equals(CLIENT) ? config.merge(buckets) : config;
            }
        };
    }

    /** @param details where a handler may have left tags or an exception, as Spring's guide teaches */
    void record(Series series, Observation.@Nullable Context details, long nanos) {
        KeyValues added = details == null ? KeyValues.empty() : details.getLowCardinalityKeyValues();
        Throwable handled = details == null ? null : details.getError();
        if (handled == null && !added.iterator().hasNext()) {
            timers.computeIfAbsent(series, known -> timer(known.name(), known.tags()))
                    .record(nanos, NANOSECONDS);
            return;
        }
        Tags tags = Tags.empty();
        for (KeyValue tag : added) {
            tags = tags.and(bounded(tag, series));
        }
        tags = tags.and(series.tags());
        timer(series.name(), handled == null ? tags : tags.and("exception", nameOf(handled)))
                .record(nanos, NANOSECONDS);
    }

    /**
     * The observation decides the name and the tags. Where it says no more than Spring would, the series' own value
     * stands, since alerts rely on those: the cause, the upstream's name, the bounded URI, and 499.
     */
    void recordObserved(Series series, Observation.Context context, long nanos) {
        Map<String, Tag> usual = new HashMap<>();
        series.tags().forEach(tag -> usual.put(tag.getKey(), tag));
        if (series.error().equals("none")) {
            // Spring names an exception that the application has handled.
            usual.put("exception", Tag.of("exception", nameOf(context.getError())));
        }
        KeyValues springs = HttpObservations.springsTags(context);
        Map<String, Tag> tags = new HashMap<>();
        for (KeyValue tag : context.getLowCardinalityKeyValues()) {
            Tag own = springs.stream().anyMatch(tag::equals) ? usual.get(tag.getKey()) : null;
            tags.put(tag.getKey(), own != null ? own : bounded(tag, series));
        }
        timer(
                        requireNonNullElse(context.getName(), series.name()),
                        Tags.of(tags.values()).and("error", series.error()))
                .record(nanos, NANOSECONDS);
    }

    private Tag bounded(KeyValue tag, Series series) {
        Set<String> seen = valuesByTag.computeIfAbsent(tag.getKey(), _ -> ConcurrentHashMap.newKeySet());
        String value = tag.getValue();
        // A route under another name, such as http.route, is bounded already.
        if (value.equals(series.uri()) || seen.contains(value)) {
            return Tag.of(tag.getKey(), value);
        }
        boolean hasRoom = seen.size() < MAX_VALUES;
        if (hasRoom) {
            seen.add(value);
        }
        return Tag.of(tag.getKey(), hasRoom ? value : "other");
    }

    private static String nameOf(@Nullable Throwable error) {
        return error == null ? "none" : error.getClass().getSimpleName();
    }

    private Timer timer(String name, Tags tags) {
        return Timer.builder(name).tags(tags).serviceLevelObjectives(BUCKETS).register(registry);
    }
}
