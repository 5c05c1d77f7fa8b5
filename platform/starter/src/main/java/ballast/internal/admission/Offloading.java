package ballast.internal.admission;

import ballast.internal.core.Cause;
import ballast.internal.core.Problem;
import ballast.internal.core.RequestContext;
import ballast.internal.runtime.BlockingRoute;
import ballast.internal.runtime.ThreadSizes;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/** Runs a handler on the blocking pool if its route was declared to block, or has been seen to. */
public final class Offloading {
    private final ThreadSizes sizes;
    private final MeterRegistry registry;
    private final Counter refused;
    private final ConcurrentMap<List<String>, BlockingRoute> routes = new ConcurrentHashMap<>();

    Offloading(ThreadSizes sizes, MeterRegistry registry) {
        this.sizes = sizes;
        this.registry = registry;
        refused = registry.counter("ballast.pool.refused", "pool", "route-share");
    }

    BlockingRoute route(String method, String uri) {
        return routes.computeIfAbsent(List.of(method, uri), _ -> {
            BlockingRoute route = new BlockingRoute(method + " " + uri, sizes);
            Gauge.builder("ballast.route.offloaded", () -> route.isMoved() ? 1 : 0)
                    .tags("method", method, "uri", uri)
                    .register(registry);
            return route;
        });
    }

    <T> Mono<T> run(BlockingRoute route, RequestContext request, Supplier<Mono<T>> handler) {
        if (!route.isMoved() && !request.isDeclaredBlocking()) {
            request.handledBy(route);
            return handler.get();
        }
        Scheduler scheduler = route.admit();
        if (scheduler == null) {
            refused.increment();
            // Not as an error, which a catch-all @ExceptionHandler would turn into a 500.
            request.failedWith(new Problem(Cause.POOL_FULL, "This route's share of the blocking pool is full."));
            return Mono.empty();
        }
        request.continueOn(scheduler);
        return Mono.defer(handler).subscribeOn(scheduler);
    }
}
