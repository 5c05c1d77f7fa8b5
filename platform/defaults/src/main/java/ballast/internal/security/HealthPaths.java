package ballast.internal.security;

import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.actuate.endpoint.web.WebServerNamespace;
import org.springframework.boot.health.actuate.endpoint.HealthEndpoint;
import org.springframework.context.ApplicationContext;
import org.springframework.security.web.server.util.matcher.ServerWebExchangeMatcher;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Matches the probes, and the additional paths of health groups, where they are on the API port. There are usually
 * none, so they are found once, which Boot's {@code EndpointRequest} would do for every request.
 */
public final class HealthPaths implements ServerWebExchangeMatcher {

    private final Supplier<Set<String>> paths;

    public HealthPaths(ApplicationContext context) {
        paths = SingletonSupplier.of(() -> find(context));
    }

    private static Set<String> find(ApplicationContext context) {
        Set<String> found = new HashSet<>();
        context.getBeanProvider(PathMappedEndpoints.class).ifAvailable(endpoints -> {
            found.addAll(endpoints.getAdditionalPaths(WebServerNamespace.SERVER, HealthEndpoint.ID));
            String health = endpoints.getPath(HealthEndpoint.ID);
            if (health != null && ManagementPortType.get(context.getEnvironment()) == ManagementPortType.SAME) {
                found.add(health + "/liveness");
                found.add(health + "/readiness");
            }
        });
        return Set.copyOf(found);
    }

    @Override
    public Mono<MatchResult> matches(ServerWebExchange exchange) {
        return paths.get()
                        .contains(exchange.getRequest()
                                .getPath()
                                .pathWithinApplication()
                                .value())
                ? MatchResult.match()
                : MatchResult.notMatch();
    }
}
