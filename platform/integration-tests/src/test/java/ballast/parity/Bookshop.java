package ballast.parity;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonView;
import io.micrometer.tracing.Tracer;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotBlank;
import java.net.URI;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.slf4j.MDC;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.web.exchanges.InMemoryHttpExchangeRepository;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.reactor.netty.NettyServerCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.annotation.Order;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.data.domain.PageImpl;
import org.springframework.data.domain.Pageable;
import org.springframework.data.web.PagedModel;
import org.springframework.data.web.ReactivePageableHandlerMethodArgumentResolver;
import org.springframework.http.CacheControl;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseCookie;
import org.springframework.http.ResponseEntity;
import org.springframework.http.codec.multipart.FilePart;
import org.springframework.http.codec.multipart.PartEvent;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.validation.Errors;
import org.springframework.web.accept.SemanticApiVersionParser;
import org.springframework.web.bind.annotation.CookieValue;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RequestPart;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.support.WebExchangeBindException;
import org.springframework.web.reactive.accept.StandardApiVersionDeprecationHandler;
import org.springframework.web.reactive.config.WebFluxConfigurer;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.reactive.result.method.annotation.ArgumentResolverConfigurer;
import org.springframework.web.reactive.result.view.AbstractView;
import org.springframework.web.reactive.result.view.FragmentsRendering;
import org.springframework.web.reactive.result.view.RedirectView;
import org.springframework.web.reactive.result.view.Rendering;
import org.springframework.web.reactive.result.view.ViewResolver;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebSession;
import org.springframework.web.util.UriComponentsBuilder;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.netty.http.server.logging.AccessLog;

/** A service that uses what Spring's and Boot's reference guides teach, and knows nothing of Ballast. */
@SpringBootConfiguration
@EnableAutoConfiguration
@Import({Bookshop.Api.class, Bookshop.Pages.class, Bookshop.Shelves.class})
class Bookshop implements WebFluxConfigurer {

    interface Summary {}

    record Book(@JsonView(Summary.class) @NotBlank String fullTitle, Integer pages) {}

    @Override
    public void configureArgumentResolvers(ArgumentResolverConfigurer resolvers) {
        resolvers.addCustomResolver(new ReactivePageableHandlerMethodArgumentResolver());
    }

    @Bean
    @Order(0)
    SecurityWebFilterChain open(ServerHttpSecurity http) {
        return http.csrf(ServerHttpSecurity.CsrfSpec::disable)
                .headers(ServerHttpSecurity.HeaderSpec::disable)
                .authorizeExchange(rules -> rules.anyExchange().permitAll())
                .build();
    }

    @Bean
    WebFilter stamp() {
        return (exchange, chain) -> {
            ServerHttpResponse response = exchange.getResponse();
            response.beforeCommit(() -> Mono.fromRunnable(() -> response.getHeaders()
                    .set("X-Stamp", String.valueOf(response.getStatusCode().value()))));
            return chain.filter(exchange).contextWrite(context -> context.put("clerk", "ada"));
        };
    }

    @Bean
    RouterFunction<ServerResponse> functional() {
        return RouterFunctions.route()
                .GET("/fn/{id}", request -> ServerResponse.ok().eTag("v1").bodyValue(request.pathVariables()))
                .POST("/fn/form", request -> request.formData().flatMap(ServerResponse.ok()::bodyValue))
                .POST(
                        "/fn/parts",
                        request -> request.multipartData()
                                .flatMap(parts -> ServerResponse.ok().bodyValue(new TreeMap<>(parts).keySet())))
                .POST("/fn/fails", _ -> Mono.error(new IllegalStateException("sold out")))
                .onError(
                        IllegalStateException.class,
                        (error, _) -> ServerResponse.status(410).bodyValue(error.getMessage()))
                .build();
    }

    @Bean
    ViewResolver views() {
        return (name, _) -> switch (name) {
            case "away" -> Mono.just(new RedirectView("/books/7"));
            case "page", "row" ->
                Mono.just(new AbstractView() {
                    @Override
                    protected Mono<Void> renderInternal(
                            Map<String, Object> model, MediaType type, ServerWebExchange exchange) {
                        ServerHttpResponse response = exchange.getResponse();
                        byte[] html = ("<p>" + name + " " + model.get("title") + "</p>").getBytes(UTF_8);
                        return response.writeWith(
                                Flux.just(response.bufferFactory().wrap(html)));
                    }
                });
            default -> Mono.empty();
        };
    }

    @Bean
    StandardApiVersionDeprecationHandler deprecations() {
        var handler = new StandardApiVersionDeprecationHandler(new SemanticApiVersionParser());
        handler.configureVersion("2").setDeprecationLink(URI.create("https://books.example/v3"));
        return handler;
    }

    @Bean
    InMemoryHttpExchangeRepository exchanges() {
        return new InMemoryHttpExchangeRepository();
    }

    @Bean
    HealthIndicator warehouseHealthIndicator() {
        return () -> Health.down().withDetail("left", 0).build();
    }

    @Bean
    NettyServerCustomizer accessLog(Shelves shelves) {
        return server -> server.accessLog(true, line -> {
            if (String.valueOf(line.uri()).endsWith("/books/7")) {
                shelves.lastLogged = line.method() + " " + line.uri() + " " + line.status();
            }
            return (AccessLog) null;
        });
    }

    @Endpoint(id = "shelves")
    static class Shelves {
        private volatile String lastLogged = "";

        @ReadOperation
        public Map<String, String> shelf(@Selector String name) {
            return Map.of("shelf", name, "lastLogged", lastLogged);
        }
    }

    @Controller
    static class Pages {
        @GetMapping("/page")
        String page(Model model) {
            model.addAttribute("title", Mono.just("Dune").delayElement(Duration.ofMillis(1)));
            return "page";
        }

        @GetMapping("/page/gone")
        Rendering gone() {
            return Rendering.view("page")
                    .status(HttpStatus.GONE)
                    .modelAttribute("title", "gone")
                    .build();
        }

        @GetMapping("/page/rows")
        FragmentsRendering rows() {
            return FragmentsRendering.fragment("row", Map.of("title", "a"))
                    .fragment("row", Map.of("title", "b"))
                    .build();
        }

        @PostMapping("/page")
        String post(@Valid @ModelAttribute Book book, Errors errors, Model model) {
            model.addAttribute("title", errors.getErrorCount() + " errors");
            return errors.hasErrors() ? "page" : "away";
        }
    }

    @RestController
    static class Api {
        private static final Book DUNE = new Book("Dune", 412);

        private final Tracer tracer;

        Api(Tracer tracer) {
            this.tracer = tracer;
        }

        @CrossOrigin("https://app.example")
        @GetMapping("/books/{id}")
        ResponseEntity<Book> book() {
            return ResponseEntity.ok()
                    .eTag("v1")
                    .cacheControl(CacheControl.maxAge(Duration.ofMinutes(1)))
                    .body(DUNE);
        }

        @GetMapping(path = "/books/{id}", version = "2")
        @JsonView(Summary.class)
        Book summary() {
            return DUNE;
        }

        @GetMapping("/checked")
        Mono<Book> checked(ServerWebExchange exchange) {
            return exchange.checkNotModified("v1") ? Mono.empty() : Mono.just(DUNE);
        }

        @GetMapping("/books")
        PagedModel<String> books(Pageable page) {
            return new PagedModel<>(new PageImpl<>(List.of(page.getSort().toString()), page, 100));
        }

        @GetMapping("/many")
        Flux<Book> many(@RequestParam int count) {
            return Flux.range(0, count).map(pages -> new Book("Dune", pages));
        }

        @GetMapping("/large")
        String large() {
            return "book ".repeat(120_000);
        }

        @GetMapping("/download")
        Resource download() {
            return new ByteArrayResource("0123456789".repeat(60_000).getBytes(UTF_8));
        }

        @GetMapping("/later")
        CompletableFuture<Book> later() {
            return CompletableFuture.supplyAsync(() -> DUNE);
        }

        @GetMapping("/nothing")
        Mono<Book> nothing() {
            return Mono.empty();
        }

        @PostMapping("/books")
        Mono<ResponseEntity<Book>> create(@Valid @RequestBody Mono<Book> book, UriComponentsBuilder base) {
            return book.map(ResponseEntity.created(base.path("/books/7").build().toUri())::body);
        }

        @PostMapping("/import")
        Mono<Long> count(@RequestBody Flux<Book> books) {
            return books.count();
        }

        @DeleteMapping("/books/{id}")
        @ResponseStatus(HttpStatus.NO_CONTENT)
        void delete() {}

        @GetMapping("/arguments/{shelf}")
        String arguments(
                @PathVariable String shelf, @RequestParam LocalDate since, @CookieValue String theme, Locale locale) {
            return List.of(shelf, since, theme, locale).toString();
        }

        @GetMapping("/caller")
        String caller(ServerHttpRequest request) {
            return request.getURI() + " " + request.getRemoteAddress().getHostString();
        }

        @GetMapping("/basket")
        int basket(WebSession session, ServerHttpResponse response) {
            response.addCookie(ResponseCookie.from("seen", "yes").build());
            return (int) session.getAttributes().merge("items", 1, (old, _) -> (int) old + 1);
        }

        @GetMapping("/context")
        Mono<String> context() {
            return Mono.just(1)
                    .publishOn(Schedulers.boundedElastic())
                    .flatMap(_ -> Mono.deferContextual(context -> Mono.just(String.join(
                            " ",
                            context.<String>get("clerk"),
                            MDC.get("traceId"),
                            MDC.get("tenant"),
                            new TreeMap<>(tracer.getAllBaggage()).toString()))));
        }

        @PostMapping("/cover")
        Mono<String> cover(@RequestPart Book book, @RequestPart FilePart file) {
            return size(file.content()).map(size -> book + " " + file.filename() + " " + size);
        }

        @PostMapping("/cover/events")
        Mono<List<String>> events(@RequestBody Flux<PartEvent> events) {
            return events.windowUntil(PartEvent::isLast)
                    .concatMap(part -> size(part.map(PartEvent::content)))
                    .map(String::valueOf)
                    .collectList();
        }

        private static Mono<Integer> size(Flux<DataBuffer> content) {
            return content.reduce(0, (size, buffer) -> {
                int bytes = buffer.readableByteCount();
                DataBufferUtils.release(buffer);
                return size + bytes;
            });
        }

        @ExceptionHandler
        ProblemDetail invalid(WebExchangeBindException invalid) {
            ProblemDetail problem = ProblemDetail.forStatus(422);
            problem.setType(URI.create("https://books.example/invalid"));
            problem.setProperty("field", invalid.getFieldError().getField());
            return problem;
        }
    }
}
