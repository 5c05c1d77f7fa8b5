package ballast.internal.admission;

import static java.util.Objects.requireNonNullElseGet;

import ballast.internal.core.Priority;
import ballast.internal.core.RequestContext;
import ballast.internal.observation.HttpTelemetry;
import ballast.internal.runtime.BlockingRoute;
import ballast.internal.settings.OverloadSettings;
import ballast.internal.settings.Settings;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Supplier;
import org.springframework.core.Ordered;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.reactive.HandlerAdapter;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.reactive.HandlerResult;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServerRequest;

/**
 * Puts a {@link LoadShedder} and {@link Offloading} before each handler. It is a handler adapter, since filters run before the route is known.
 */
public final class RouteAdmission implements HandlerAdapter, Ordered {

    private record Key(Object route, Priority priority) {}

    private record Route(LoadShedder shedder, BlockingRoute blocking) {}

    private final List<HandlerAdapter> adapters;
    private final OverloadSettings settings;
    private final LoadShedder.Factory factory;
    private final ShedUrls shedUrls;
    private final Offloading offloading;
    private final ConcurrentMap<Key, Route> routes = new ConcurrentHashMap<>();

    public RouteAdmission(
            List<HandlerAdapter> others,
            Settings settings,
            LoadShedder.Factory factory,
            ShedUrls shedUrls,
            Offloading offloading) {
        this.offloading = offloading;
        this.shedUrls = shedUrls;
        this.factory = factory;
        this.adapters = others;
        this.settings = settings.overload();
    }

    @Override
    public boolean supports(Object handler) {
        return true;
    }

    @Override
    public Mono<HandlerResult> handle(ServerWebExchange exchange, Object handler) {
        String verb = HttpTelemetry.tagOf(exchange.getRequest().getMethod());
        // Controllers can inherit a method. Router functions have none, so they are keyed by path pattern.
        Object identity = handler instanceof HandlerMethod bound
                ? List.of(bound.getBeanType(), bound.getMethod())
                : List.of(verb, pattern(exchange));
        RequestContext request = RequestContext.of(exchange);
        // One handler can serve paths that were given different priorities.
        Key key = new Key(identity, request.routePriority());
        // Looked up first, since computeIfAbsent may lock even for a key that is there.
        Route route = requireNonNullElseGet(
                routes.get(key),
                () -> routes.computeIfAbsent(
                        key,
                        _ -> new Route(
                                factory.create(key.priority(), "This route has more requests than it can serve."),
                                offloading.route(verb, pattern(exchange)))));
        Supplier<Mono<HandlerResult>> work =
                () -> offloading.run(route.blocking(), request, () -> invoke(exchange, handler));
        return settings.shedding()
                ? route.shedder().handle(request, work, () -> remember(exchange, route.shedder()))
                : work.get();
    }

    private static String pattern(ServerWebExchange exchange) {
        return exchange.<Object>getAttributeOrDefault(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE, "UNKNOWN")
                .toString();
    }

    private void remember(ServerWebExchange exchange, LoadShedder shedder) {
        try {
            // As it arrived, before any filter changed it, since that is how the next one is looked up.
            if (ServerHttpRequestDecorator.getNativeRequest(exchange.getRequest()) instanceof HttpServerRequest sent) {
                shedUrls.add(
                        sent.method().name(),
                        sent.uri(),
                        sent.requestHeaders(),
                        new ShedUrls.Route(shedder, pattern(exchange)));
            }
        } catch (IllegalStateException | IllegalArgumentException _) {
            // Spring throws this for a mock request.
        }
    }

    private Mono<HandlerResult> invoke(ServerWebExchange exchange, Object handler) {
        for (HandlerAdapter adapter : adapters) {
            if (adapter.supports(handler)) {
                return adapter.handle(exchange, handler);
            }
        }
        return Mono.error(new IllegalStateException("No HandlerAdapter for " + handler));
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }
}
