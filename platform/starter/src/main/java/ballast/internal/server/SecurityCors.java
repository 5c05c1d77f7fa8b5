package ballast.internal.server;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.web.cors.reactive.CorsWebFilter;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Flux;

/** Finds the CORS filters that Spring Security would apply to a request. It is a bean only where that is present. */
public final class SecurityCors {
    private final ObjectProvider<SecurityWebFilterChain> chains;

    SecurityCors(ObjectProvider<SecurityWebFilterChain> chains) {
        this.chains = chains;
    }

    Flux<WebFilter> filtersFor(ServerWebExchange exchange) {
        return Flux.fromStream(chains.orderedStream())
                .filterWhen(chain -> chain.matches(exchange))
                .take(1)
                .concatMap(SecurityWebFilterChain::getWebFilters)
                .filter(CorsWebFilter.class::isInstance);
    }
}
