package ballast.internal.actuate;

import ballast.internal.runtime.BlockingPool;
import ballast.internal.settings.ManagementSettings;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import org.springframework.web.server.WebHandler;
import org.springframework.web.server.handler.DefaultWebFilterChain;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * Gives each request on the management port threads that the API cannot use up. The application's filters guard its
 * endpoints as in plain Boot, except the probes and the public ones, since any filter may wait for a request loop.
 */
public final class ManagementRequests implements WebFilter, AutoCloseable {

    // A few scrapers at once. More are refused, rather than answered late.
    private static final int MAX_WAITING = 16;
    // Room for a thread dump while several health indicators hang.
    private static final int ENDPOINT_THREADS = 8;
    private static final int IDLE_SECONDS = 600;

    // Apart, so that a health indicator that hangs cannot take the metrics with it.
    private final Scheduler metricsPool = Schedulers.newBoundedElastic(1, MAX_WAITING, "metrics", IDLE_SECONDS, true);
    private final Scheduler endpointPool =
            Schedulers.newBoundedElastic(ENDPOINT_THREADS, MAX_WAITING, "endpoints", IDLE_SECONDS, true);
    private final Set<String> publicPaths;
    private final Set<String> metricsPaths;
    private final List<WebFilter> filters;

    public ManagementRequests(PathMappedEndpoints endpoints, ManagementSettings settings, List<WebFilter> filters) {
        this.filters = filters;
        metricsPaths =
                paths(endpoints, List.of("prometheus", "diagnosis", "info")).collect(Collectors.toSet());
        Stream<String> probes = paths(endpoints, List.of("health"))
                .flatMap(health -> Stream.of(health + "/liveness", health + "/readiness"));
        publicPaths = Stream.concat(probes, paths(endpoints, settings.publicEndpoints()))
                .collect(Collectors.toSet());
    }

    public static boolean isOnManagementPort(ServerWebExchange exchange) {
        return exchange.getAttributes().containsKey(ManagementRequests.class.getName());
    }

    private static Stream<String> paths(PathMappedEndpoints endpoints, Collection<String> ids) {
        return ids.stream().map(id -> endpoints.getPath(EndpointId.of(id))).filter(Objects::nonNull);
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        exchange.getAttributes().put(ManagementRequests.class.getName(), true);
        String path = exchange.getRequest().getPath().pathWithinApplication().value();
        Scheduler pool = metricsPaths.contains(path) ? metricsPool : endpointPool;
        WebHandler endpoint = allowed -> BlockingPool.divert(Mono.defer(() -> chain.filter(allowed)), pool);
        return publicPaths.contains(path)
                ? endpoint.handle(exchange)
                : BlockingPool.divert(new DefaultWebFilterChain(endpoint, filters).filter(exchange), pool);
    }

    @Override
    public void close() {
        metricsPool.dispose();
        endpointPool.dispose();
    }
}
