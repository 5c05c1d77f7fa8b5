package ballast.internal.server;

import static org.springframework.http.HttpMethod.GET;
import static org.springframework.http.HttpMethod.HEAD;

import ballast.Upstreams;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.Resource;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ResponseEntity;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.web.server.ServerHttpSecurity.AuthorizeExchangeSpec;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.cors.CorsConfiguration;
import org.springframework.web.cors.reactive.CorsConfigurationSource;
import org.springframework.web.cors.reactive.UrlBasedCorsConfigurationSource;
import org.springframework.web.reactive.config.CorsRegistry;
import org.springframework.web.reactive.config.WebFluxConfigurer;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** An application that uses Spring's ordinary features, and knows nothing of odd callers. */
@SpringBootConfiguration
@EnableAutoConfiguration
@Import({Shop.Routes.class, Shop.Guarded.class, Shop.Shared.class, Shop.Annotated.class})
class Shop {

    static final String ORIGIN = "https://shop.example";

    record Item(String name) {}

    @SuppressWarnings("ArrayRecordComponent")
    record Numbers(
            Byte tiny,
            Short small,
            Integer age,
            Long big,
            BigInteger huge,
            int[] ints,
            List<Long> longs,
            OptionalInt maybe,
            AtomicLong atomic,
            Double real) {}

    @Bean
    Customizer<AuthorizeExchangeSpec> access() {
        return rules -> {
            rules.pathMatchers(GET, "/rule/get", "/rule/head-denied", "/rule/head-open")
                    .authenticated();
            rules.pathMatchers(GET, "/s/get-denied", "/s/own-head-denied").denyAll();
            rules.pathMatchers(GET, "/rule/own-head").permitAll();
            rules.pathMatchers("/rule/own-head").denyAll();
            rules.pathMatchers(HEAD, "/rule/head-denied").denyAll();
            rules.pathMatchers(HEAD, "/rule/head-open").permitAll();
            rules.pathMatchers("/s/**", "/bean/**", "/configurer/**", "/annotation/**")
                    .authenticated();
        };
    }

    @Bean
    RouterFunction<ServerResponse> functions() {
        return RouterFunctions.route()
                .GET("/s/fn/plain", _ -> ServerResponse.ok().bodyValue(new Item("fn")))
                .GET("/s/fn/own-head", _ -> ServerResponse.ok().bodyValue("get"))
                .HEAD("/s/fn/own-head", _ -> ServerResponse.noContent().build())
                .POST("/s/fn/echo", request -> request.bodyToMono(Item.class).flatMap(ServerResponse.ok()::bodyValue))
                .path(
                        "/s/fn",
                        rest -> rest.route(
                                _ -> true, _ -> ServerResponse.status(410).bodyValue("gone")))
                .build();
    }

    @Bean
    CorsConfigurationSource corsByBean() {
        CorsConfiguration shop = new CorsConfiguration();
        shop.addAllowedOrigin(ORIGIN);
        shop.addAllowedMethod("*");
        shop.setAllowCredentials(true);
        UrlBasedCorsConfigurationSource source = new UrlBasedCorsConfigurationSource();
        source.registerCorsConfiguration("/bean/**", shop);
        return source;
    }

    @Bean
    WebFluxConfigurer corsByConfigurer() {
        return new WebFluxConfigurer() {
            @Override
            public void addCorsMappings(CorsRegistry registry) {
                registry.addMapping("/configurer/**").allowedOrigins(ORIGIN).allowCredentials(true);
            }
        };
    }

    @RestController
    @RequestMapping({"/bean", "/configurer"})
    static class Shared {

        @PostMapping(path = "/echo", consumes = "application/json", produces = "application/json")
        Item echo(@RequestBody Item item) {
            return item;
        }

        @GetMapping("/never")
        Mono<String> never() {
            return Mono.never();
        }
    }

    @RestController
    @RequestMapping("/annotation")
    @CrossOrigin(origins = ORIGIN, allowCredentials = "true")
    static class Annotated extends Shared {}

    @RestController
    static class Guarded {

        @GetMapping({"/method/allowed", "/method/unguarded-head"})
        @PreAuthorize("isAuthenticated()")
        Mono<String> allowed() {
            return Mono.just("allowed");
        }

        @GetMapping("/method/denied")
        @PreAuthorize("hasAuthority('SCOPE_nobody')")
        Mono<String> denied() {
            return Mono.just("denied");
        }
    }

    @RestController
    static class Routes {

        private final WebClient directory;

        Routes(Upstreams upstreams) {
            directory = upstreams.webClient("directory");
        }

        @GetMapping({"/rule/*", "/s/item", "/s/get-denied", "/s/own-head", "/s/own-head-denied", "/no-rule"})
        Item item() {
            return new Item("plain");
        }

        @RequestMapping(
                path = {"/s/own-head", "/s/own-head-denied", "/rule/own-head", "/method/unguarded-head"},
                method = RequestMethod.HEAD)
        ResponseEntity<Void> ownHead() {
            return ResponseEntity.noContent().build();
        }

        @GetMapping(path = "/s/json", produces = "application/json")
        Mono<Map<String, String>> json() {
            return Mono.just(Map.of("a", "b"));
        }

        @GetMapping("/s/map")
        Map<String, Object> map() {
            return Map.of("a", 1);
        }

        @GetMapping("/s/conflict")
        ResponseEntity<String> conflict() {
            return ResponseEntity.status(409).body("taken");
        }

        @GetMapping("/s/never")
        Mono<String> never() {
            return Mono.never();
        }

        @GetMapping("/s/bug")
        String bug() {
            throw new IllegalArgumentException("a bug");
        }

        @GetMapping("/s/text/{path}")
        String text(@PathVariable String path, @RequestParam(defaultValue = "") String q) {
            return path + " " + q;
        }

        @GetMapping("/s/file")
        Mono<ResponseEntity<Resource>> file() {
            // Off the loop, since Spring reads the entropy source to separate several ranges.
            return Mono.just(ResponseEntity.ok()
                            .eTag("a")
                            .lastModified(Instant.ofEpochSecond(1))
                            .<Resource>body(new ByteArrayResource(new byte[100])))
                    .subscribeOn(Schedulers.boundedElastic());
        }

        @GetMapping("/s/headers")
        String headers(ServerHttpRequest request, Locale locale) {
            HttpHeaders headers = request.getHeaders();
            return List.of(
                                    String.valueOf(locale),
                                    request.getCookies(),
                                    headers.getAcceptLanguage(),
                                    headers.getAcceptCharset(),
                                    headers.getRange(),
                                    headers.getIfNoneMatch(),
                                    headers.getIfMatch(),
                                    headers.getIfModifiedSince(),
                                    String.valueOf(headers.getContentType()),
                                    String.valueOf(headers.getContentLanguage()),
                                    String.valueOf(headers.getHost()))
                            .size()
                    + " read";
        }

        @GetMapping(
                path = "/s/stream/{end}",
                produces = {"application/x-ndjson", "text/event-stream", "application/json"})
        Flux<Item> stream(@PathVariable String end) {
            Flux<Item> items = Flux.just(new Item("a".repeat(1000))).repeat();
            return switch (end) {
                case "endless" -> items;
                case "stalls" -> items.take(100).concatWith(Flux.never());
                case "fails" ->
                    items.take(100)
                            .concatWith(Mono.delay(Duration.ofMillis(50))
                                    .then(Mono.error(new IllegalStateException("a bug"))));
                default -> items.take(100).concatWithValues(new Item("last"));
            };
        }

        @GetMapping("/s/large")
        Item large() {
            return new Item("a".repeat(600_000) + "last");
        }

        @PostMapping("/s/one")
        Item one(@RequestBody Item item) {
            return item;
        }

        @PostMapping("/s/many")
        Mono<Item> many(@RequestBody Flux<Item> items) {
            return items.last();
        }

        @PostMapping(path = "/s/relay", produces = "application/x-ndjson")
        Flux<Item> relay(@RequestBody Flux<Item> items) {
            return items;
        }

        @PostMapping("/s/numbers/one")
        Numbers numbers(@RequestBody Numbers numbers) {
            return numbers;
        }

        @PostMapping("/s/numbers/many")
        Mono<Numbers> manyNumbers(@RequestBody Flux<Numbers> numbers) {
            return numbers.last();
        }

        @PostMapping("/s/form")
        Mono<Integer> form(ServerWebExchange exchange) {
            return exchange.getFormData()
                    .zipWith(exchange.getMultipartData(), (fields, parts) -> fields.size() + parts.size());
        }

        @GetMapping("/s/via")
        Mono<String> via() {
            return directory.get().uri("/people/7").retrieve().bodyToMono(String.class);
        }
    }
}
