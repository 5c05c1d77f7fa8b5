package chaos.faults;

import ballast.Cache;
import ballast.Caches;
import ballast.Upstreams;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import tools.jackson.databind.JsonNode;

/** One route for each fault that a drill needs, so that drills work whatever routes the service has. */
@RestController
@RequestMapping("/drill")
class Faults {
    private static final Logger log = LoggerFactory.getLogger(Faults.class);

    private final WebClient other;
    private final Cache<String> cache;
    private volatile List<byte[]> kept = List.of();

    Faults(Upstreams upstreams, Caches caches) {
        other = upstreams.webClient("other");
        cache = caches.create("drill", 1, String.class);
    }

    @Bean
    static Customizer<ServerHttpSecurity.AuthorizeExchangeSpec> drillAccess() {
        return rules -> rules.pathMatchers("/drill/**").authenticated();
    }

    @GetMapping("/upstream")
    Mono<String> upstream() {
        return other.get().uri("/people/7").retrieve().bodyToMono(String.class);
    }

    @GetMapping("/cached")
    Mono<String> cached() {
        return cache.read("key", () -> Mono.just("value"));
    }

    @PostMapping("/upload")
    int upload(@RequestBody JsonNode body) {
        return body.size();
    }

    @GetMapping("/bug")
    String bug() {
        throw new IllegalStateException("A bug, which is logged with its stack");
    }

    @GetMapping("/logged")
    void logged() {
        for (int line = 1; line <= 5; line++) {
            log.info("Line {} of 5", line);
        }
    }

    @GetMapping("/block")
    Mono<Long> offloaded(@RequestParam long millis) {
        return Mono.fromCallable(() -> blockingCall(millis)).subscribeOn(Schedulers.boundedElastic());
    }

    @GetMapping("/block-the-loop")
    Mono<Long> onTheLoop(@RequestParam long millis) {
        return Mono.fromCallable(() -> blockingCall(millis));
    }

    /** Keeps this much of the heap from now on. A real leak would bring on the full collection by itself, in time. */
    @GetMapping("/hoard")
    int hoard(@RequestParam int megabytes) {
        kept = Stream.generate(() -> new byte[1 << 20]).limit(megabytes).toList();
        System.gc();
        return kept.size();
    }

    private static long blockingCall(long millis) throws InterruptedException {
        Thread.sleep(millis);
        return millis;
    }
}
