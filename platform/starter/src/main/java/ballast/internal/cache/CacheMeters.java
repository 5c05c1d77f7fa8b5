package ballast.internal.cache;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.function.Supplier;

/** One cache's meters, which the RedisUnavailable alert and the diagnosis read. */
record CacheMeters(Counter hits, Counter misses, Counter bypasses) {

    static CacheMeters register(String cache, Supplier<Number> pendingEvictions, MeterRegistry registry) {
        Gauge.builder("ballast.cache.evictions.pending", pendingEvictions)
                .tag("cache", cache)
                .register(registry);
        return new CacheMeters(
                registry.counter("ballast.cache.reads", "cache", cache, "result", "hit"),
                registry.counter("ballast.cache.reads", "cache", cache, "result", "miss"),
                registry.counter("ballast.cache.reads", "cache", cache, "result", "bypass"));
    }
}
