package ballast.internal.server;

import ballast.internal.admission.Admission;
import ballast.internal.core.RequestContext;
import ballast.internal.settings.HttpSettings;
import java.util.function.BiFunction;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Finds the request's limits and priority, and queues it until it is admitted. */
final class AdmissionStep implements WebFilter {
    private final BiFunction<HttpMethod, PathContainer, RouteLimits> routes;
    private final Admission admission;

    AdmissionStep(HttpSettings settings, Admission admission) {
        this.routes = RouteLimits.lookup(settings);
        this.admission = admission;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        ServerHttpRequest http = exchange.getRequest();
        RouteLimits limits = routes.apply(http.getMethod(), http.getPath().pathWithinApplication());
        limits.attachTo(exchange);
        RequestContext request = RequestContext.of(exchange);
        request.prioritize(limits.priority(), http.getHeaders().getFirst(RequestContext.PRIORITY_HEADER));
        if (limits.blocking()) {
            request.declareBlocking();
        }
        return admission.run(
                request, http.getHeaders(), CallerConnection.of(exchange).loop(), () -> chain.filter(exchange));
    }
}
