package ballast.internal.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.reactive.handler.SimpleUrlHandlerMapping;
import org.springframework.web.reactive.socket.WebSocketHandler;
import org.springframework.web.reactive.socket.WebSocketMessage;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Streams, uploads and WebSockets in plain Spring. */
@SpringBootConfiguration
@EnableAutoConfiguration
@Import(Feeds.Routes.class)
class Feeds {

    @Bean
    Customizer<ServerHttpSecurity.AuthorizeExchangeSpec> access() {
        return rules -> rules.pathMatchers("/**").authenticated();
    }

    @Bean
    HandlerMapping sockets(Routes routes) {
        WebSocketHandler echo = session -> session.send(session.receive().map(WebSocketMessage::retain))
                .doFirst(() -> session.closeStatus().subscribe(status -> routes.closeCodes.add(status.getCode())));
        WebSocketHandler deaf = _ -> Mono.never();
        WebSocketHandler flood =
                session -> session.send(Flux.generate(sink -> sink.next(session.textMessage("a".repeat(1000)))));
        return new SimpleUrlHandlerMapping(Map.of("/ws/echo", echo, "/ws/deaf", deaf, "/ws/flood", flood), -1);
    }

    @RestController
    static class Routes {
        final List<Integer> closeCodes = new CopyOnWriteArrayList<>();
        final List<WeakReference<DataBuffer>> sent = new CopyOnWriteArrayList<>();
        final AtomicInteger cancelled = new AtomicInteger();

        @GetMapping("/text")
        String text(@RequestParam(defaultValue = "hello") String say, @RequestParam(defaultValue = "1") int times) {
            return say.repeat(times);
        }

        @GetMapping("/nothing")
        void nothing() {}

        @RequestMapping("/never")
        Mono<String> never() {
            return Mono.<String>never().doOnCancel(cancelled::incrementAndGet);
        }

        @GetMapping(path = "/events", produces = "text/event-stream")
        Flux<String> events() {
            return Flux.just("first").concatWith(Flux.never());
        }

        @GetMapping(path = "/late/{millis}", produces = "text/event-stream")
        Flux<String> late(@PathVariable long millis) {
            return Flux.just("one", "two").delaySubscription(Duration.ofMillis(millis));
        }

        /** As a relay does that waits for its upstream's headers. */
        @GetMapping(path = "/late-headers/{millis}", produces = "text/event-stream")
        Mono<ResponseEntity<Flux<String>>> lateHeaders(@PathVariable long millis) {
            return Mono.delay(Duration.ofMillis(millis)).thenReturn(ResponseEntity.ok(Flux.just("one", "two")));
        }

        @GetMapping("/split/{millis}")
        Mono<Void> split(@PathVariable long millis, ServerHttpResponse response) {
            response.getHeaders().setContentType(MediaType.TEXT_EVENT_STREAM);
            return response.writeWith(Flux.just("data: o")
                    .concatWith(Mono.just("ne\n\n").delayElement(Duration.ofMillis(millis)))
                    .map(text -> response.bufferFactory().wrap(text.getBytes(UTF_8))));
        }

        @GetMapping("/tracked")
        Mono<Void> tracked(@RequestParam boolean flush, ServerHttpResponse response) {
            response.getHeaders().setContentType(MediaType.TEXT_EVENT_STREAM);
            Flux<DataBuffer> events = Flux.range(0, 2)
                    .map(n -> response.bufferFactory().wrap(("data: " + n + "\n\n").getBytes(UTF_8)))
                    .doOnNext(event -> sent.add(new WeakReference<>(event)))
                    .concatWith(Flux.never());
            return flush ? response.writeAndFlushWith(events.map(Flux::just)) : response.writeWith(events);
        }

        @GetMapping(path = "/lines/{count}", produces = "application/x-ndjson")
        Flux<Map<String, Object>> lines(@PathVariable int count) {
            return Flux.range(0, count).map(n -> Map.of("line", n + " ".repeat(1000)));
        }

        @GetMapping(path = "/stalls", produces = "application/x-ndjson")
        Flux<Map<String, Object>> stalls() {
            return lines(1).concatWith(Flux.never());
        }

        @GetMapping(path = "/fails", produces = "application/x-ndjson")
        Flux<Map<String, Object>> fails() {
            return lines(1).concatWith(Mono.delay(Duration.ofMillis(50)).then(Mono.error(new IllegalStateException())));
        }

        @PostMapping("/whole")
        int whole(@RequestBody byte[] body) {
            return body.length;
        }

        @PostMapping("/pieces")
        Mono<Integer> pieces(@RequestBody Flux<DataBuffer> body) {
            return body.concatMap(piece -> Mono.just(piece.readableByteCount())).reduce(0, Integer::sum);
        }
    }
}
