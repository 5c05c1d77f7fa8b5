package ballast.data;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.MDC;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.r2dbc.autoconfigure.R2dbcAutoConfiguration;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Import;
import org.springframework.data.redis.core.ReactiveStringRedisTemplate;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Spring's cache annotations and Spring Data's template, as their own guides show them. */
@SpringBootConfiguration
@EnableAutoConfiguration(exclude = {R2dbcAutoConfiguration.class, DataSourceAutoConfiguration.class})
@EnableCaching
@Import({Catalog.Routes.class, Catalog.Callers.class})
class Catalog {

    static final Map<String, String> names = new ConcurrentHashMap<>();
    static final AtomicInteger loads = new AtomicInteger();

    @RestController
    static class Callers {

        private final Routes routes;

        Callers(Routes routes) {
            this.routes = routes;
        }

        /** The threads before and after the cache. */
        @GetMapping("/threads/{sync}")
        Mono<List<String>> threads(@PathVariable boolean sync) {
            String before = Thread.currentThread().getName();
            return (sync ? routes.cachedOnce("a") : routes.cached("b"))
                    .map(_ -> List.of(before, Thread.currentThread().getName()));
        }

        /** Spins, since BlockHound would stop a wait. */
        @GetMapping("/impatient")
        boolean impatient() {
            CompletableFuture<String> value = routes.cached("c").toFuture();
            long start = System.nanoTime();
            while (!value.isDone()) {
                if (System.nanoTime() - start > SECONDS.toNanos(3)) {
                    return false;
                }
            }
            return true;
        }
    }

    @RestController
    static class Routes {
        private final ReactiveStringRedisTemplate redis;

        Routes(ReactiveStringRedisTemplate redis) {
            this.redis = redis;
        }

        @GetMapping("/names/{id}")
        @Cacheable("names")
        Mono<String> read(@PathVariable String id) {
            return Mono.fromSupplier(() -> {
                loads.incrementAndGet();
                return names.getOrDefault(id, "first");
            });
        }

        @GetMapping("/synced/{id}")
        @Cacheable(cacheNames = "names", sync = true)
        Mono<String> synced(@PathVariable String id) {
            return read(id);
        }

        @GetMapping("/traced")
        @Cacheable("traces")
        Mono<String> traced() {
            return Mono.justOrEmpty(MDC.get("traceId"));
        }

        @Cacheable("threads")
        Mono<String> cached(String id) {
            return Mono.just(id);
        }

        @Cacheable(cacheNames = "threads", sync = true)
        Mono<String> cachedOnce(String id) {
            return Mono.just(id);
        }

        @PutMapping("/names/{id}/{name}")
        @CachePut(cacheNames = "names", key = "#id")
        Mono<String> put(@PathVariable String id, @PathVariable String name) {
            return Mono.just(name).doOnNext(_ -> names.put(id, name));
        }

        @PostMapping("/names/{id}/{name}")
        @CacheEvict(cacheNames = "names", key = "#id")
        Mono<String> change(@PathVariable String id, @PathVariable String name) {
            return put(id, name);
        }

        @PostMapping("/early/{id}/{name}")
        @CacheEvict(cacheNames = "names", key = "#id", beforeInvocation = true)
        Mono<String> changeAfterEvicting(@PathVariable String id, @PathVariable String name) {
            return put(id, name);
        }

        @DeleteMapping("/names")
        @CacheEvict(cacheNames = "names", allEntries = true)
        Mono<Void> reset() {
            return Mono.fromRunnable(names::clear);
        }

        @PostMapping("/count")
        Mono<Long> count() {
            return redis.opsForValue().increment("count");
        }

        /** The thread and trace before any command, and after each kind of reply. */
        @GetMapping("/places")
        Mono<List<String>> places() {
            Mono<String> place = Mono.fromSupplier(() -> Thread.currentThread().getName() + " " + MDC.get("traceId"));
            return Flux.concat(
                            place,
                            redis.opsForList().rightPush("places", "text").flatMap(_ -> place),
                            redis.opsForList().range("places", 0, 0).flatMap(_ -> place),
                            redis.opsForValue().get("places").onErrorResume(_ -> place),
                            redis.delete("places").flatMap(_ -> place),
                            redis.unlink("places", "others").flatMap(_ -> place),
                            redis.opsForValue().get("places").switchIfEmpty(place))
                    .collectList();
        }

        @GetMapping("/next")
        Mono<String> next() {
            return redis.opsForList().leftPop("queue", Duration.ofSeconds(1)).defaultIfEmpty("none");
        }
    }
}
