package ballast.internal.server;

import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationContext;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.web.cors.CorsConfiguration;
import org.springframework.web.cors.reactive.CorsWebFilter;
import org.springframework.web.cors.reactive.UrlBasedCorsConfigurationSource;
import org.springframework.web.reactive.config.CorsRegistry;
import org.springframework.web.reactive.config.WebFluxConfigurer;
import org.springframework.web.server.MethodNotAllowedException;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.UnsupportedMediaTypeStatusException;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.handler.DefaultWebFilterChain;
import org.springframework.web.util.UriComponentsBuilder;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * The CORS headers for a request that failed before Spring had set them. Without them a browser hides the error from
 * the page. The application's own CORS set-up decides, by running on a copy of the request.
 */
public final class ErrorCors implements SmartInitializingSingleton {

    // Routing is retried at most twice: with a corrected method, and with a corrected media type.
    private static final int MAX_CORRECTIONS = 2;

    private final ApplicationContext context;
    private final RouteProbe routes;
    private final UrlBasedCorsConfigurationSource byPath = new UrlBasedCorsConfigurationSource();

    private List<SecurityCors> security = List.of();
    private List<CorsWebFilter> filterBeans = List.of();

    ErrorCors(ApplicationContext context, RouteProbe routes) {
        this.context = context;
        this.routes = routes;
    }

    @Override
    public void afterSingletonsInstantiated() {
        security = beans(SecurityCors.class);
        filterBeans = beans(CorsWebFilter.class);
        var registry = new CorsRegistry() {
            Map<String, CorsConfiguration> configurations() {
                return getCorsConfigurations();
            }
        };
        beans(WebFluxConfigurer.class).forEach(configurer -> configurer.addCorsMappings(registry));
        byPath.setCorsConfigurations(registry.configurations());
    }

    /** Empty unless the request's origin is allowed. */
    HttpHeaders headersFor(HttpMethod method, Supplier<URI> uri, HttpHeaders request) {
        if (!request.containsHeader(HttpHeaders.ORIGIN)) {
            return HttpHeaders.EMPTY;
        }
        // Spring's lookups complete synchronously. The error reply does not wait for a custom one that is asynchronous.
        return Mono.fromSupplier(() -> probe(method, uri.get(), request))
                .flatMap(
                        probe -> applyCors(probe).thenReturn(probe.getResponse().getHeaders()))
                .filter(headers -> headers.getAccessControlAllowOrigin() != null)
                .onErrorComplete()
                .defaultIfEmpty(HttpHeaders.EMPTY)
                .toFuture()
                .getNow(HttpHeaders.EMPTY);
    }

    private ServerWebExchange probe(HttpMethod method, URI uri, HttpHeaders request) {
        HttpHeaders headers = HttpHeaders.copyOf(request);
        headers.remove(HttpHeaders.ACCEPT);
        String path = uri.getRawPath();
        return routes.exchange(
                method.equals(HttpMethod.HEAD) ? HttpMethod.GET : method,
                path.length() > 1 && path.endsWith("/")
                        ? URI.create(UriComponentsBuilder.fromUri(uri)
                                .replacePath(path.substring(0, path.length() - 1))
                                .build()
                                .toUriString())
                        : uri,
                headers);
    }

    private Mono<Void> applyCors(ServerWebExchange probe) {
        return Flux.fromIterable(security)
                .concatMap(chains -> chains.filtersFor(probe))
                .concatWith(Flux.<WebFilter>fromIterable(filterBeans))
                .collectList()
                .flatMap(filters -> new DefaultWebFilterChain(this::route, filters).filter(probe));
    }

    /**
     * Looking up a handler applies its CORS rules. With no handler, only a {@link WebFluxConfigurer}'s mappings apply.
     */
    private Mono<Void> route(ServerWebExchange probe) {
        return handler(probe, MAX_CORRECTIONS)
                .onErrorComplete()
                .switchIfEmpty(Mono.defer(() -> new CorsWebFilter(byPath).filter(probe, _ -> Mono.empty())))
                .then();
    }

    /** A request with the wrong method or media type gets the CORS of the handler that it missed. */
    private Mono<Object> handler(ServerWebExchange probe, int corrections) {
        return routes.handler(probe).onErrorResume(_ -> corrections > 0, error -> switch (error) {
            case MethodNotAllowedException wrong ->
                handler(RouteProbe.as(wrong.getSupportedMethods().iterator().next(), probe), corrections - 1);
            case UnsupportedMediaTypeStatusException wrong
            when !wrong.getSupportedMediaTypes().isEmpty() -> {
                String type = wrong.getSupportedMediaTypes().getFirst().toString();
                yield handler(
                        probe.mutate()
                                .request(request -> request.header(HttpHeaders.CONTENT_TYPE, type))
                                .build(),
                        corrections - 1);
            }
            default -> Mono.empty();
        });
    }

    private <T> List<T> beans(Class<T> type) {
        return context.getBeanProvider(type).orderedStream().toList();
    }
}
