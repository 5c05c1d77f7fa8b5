package ballast.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ballast.Cache;
import ballast.Caches;
import ballast.testing.Response;
import ballast.testing.stubs.RedisServer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.core.ParameterizedTypeReference;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;

@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SpringRedisTest {

    @RegisterExtension
    static final PlainService service = new PlainService(
            Catalog.class,
            "spring.data.redis.lettuce.pool.enabled=false",
            "spring.cache.redis.time-to-live=10m",
            "spring.cache.redis.key-prefix=shop:",
            "ballast.redis.max-pending-evictions=8");

    @BeforeEach
    void redisIsBack() {
        Catalog.names.clear();
        awaitRecovery();
    }

    @Test
    void theAnnotationsKeepSpringsKeysAndSettings() {
        fill("a");
        assertThat(Integer.parseInt(service.redis().cli("TTL", "shop:names::a")))
                .isBetween(500, 600);
        assertThat(call("PUT", "/names/a/put")).isEqualTo("put");
        assertThat(readWithoutLoading("a")).isEqualTo("put");
        call("POST", "/names/a/evicted");
        assertThat(read("a")).isEqualTo("evicted");
        call("POST", "/early/a/early");
        assertThat(read("a")).isEqualTo("early");
        call("DELETE", "/names");
        assertThat(read("a")).isEqualTo("first");
    }

    @Test
    void aCachedMethodRunsInItsRequestsTrace() {
        String trace = "4bf92f3577b34da6a3ce929d0e0e4736";
        assertThat(service.get("/traced", "traceparent: 00-" + trace + "-00f067aa0ba902b7-01")
                        .body())
                .isEqualTo(trace);
    }

    @Test
    void aRequestGoesOnFromItsOwnLoopAfterAMissAndAfterAHit() {
        // A loop that is slow to load classes would count as blocked.
        call("GET", "/synced/warm");
        for (String path : List.of("/threads/false", "/threads/false", "/threads/true", "/threads/true")) {
            JsonNode threads = service.get(path).json();
            assertThat(threads.get(1).asString())
                    .startsWith("request")
                    .isEqualTo(threads.get(0).asString());
        }
    }

    @Test
    void aRequestGoesOnFromItsOwnLoopAndInItsTraceAfterATemplatesCommand() {
        String trace = "4bf92f3577b34da6a3ce929d0e0e4736";
        JsonNode places = service.get("/places", "traceparent: 00-" + trace + "-00f067aa0ba902b7-01")
                .json();
        assertThat(places.get(0).asString()).startsWith("request").endsWith(trace);
        assertThat(places).hasSize(7).containsOnly(places.get(0));
    }

    @Test
    void aHandlerThatBlocksItsLoopForACachedValueStillGetsIt() {
        assertThat(service.get("/impatient").body()).isEqualTo("true");
    }

    @Test
    void aCommandThatBlocksOnPurposeIsNotCut() {
        assertThat(service.get("/next").body()).isEqualTo("none");
    }

    @Test
    void aFrozenRedisIsServedAroundAndItsStaleEntriesGoWhenItIsBack() {
        List.of("put", "evict").forEach(this::fill);
        service.redis().freeze();
        try {
            assertThat(read("put")).isEqualTo("first");
            service.send("POST", "/count", null).assertProblem(504, "redis-unavailable");
            await().until(() -> connected() == 0);
            assertThat(service.management("/actuator/prometheus").body()).contains("ballast_redis_factory_connected{");
            service.send("POST", "/count", null).assertProblem(503, "redis-unavailable");
            assertThat(service.get("/synced/other").body()).isEqualTo("first");
            call("PUT", "/names/put/second");
            call("POST", "/names/evict/second");
        } finally {
            service.redis().thaw();
        }
        assertThat(List.of(read("put"), read("evict"))).containsOnly("second");
        awaitRecovery();
        assertThat(List.of(read("put"), read("evict"))).containsOnly("second");
        assertThat(service.redis().cli("GET", "count"))
                .as("the one sent before the connection was dropped")
                .isIn("1", "");
    }

    @Test
    void anEvictionThatRedisRefusedIsTriedAgain() {
        fill("b");
        refusingWrites(() -> {
            call("POST", "/names/b/second");
            await().until(() -> pending() == 1);
            assertThat(read("b")).isEqualTo("second");
        });
        assertThat(service.redis().cli("EXISTS", "shop:names::b")).isEqualTo("0");
    }

    @Test
    void tooManyFailedEvictionsClearThatCacheAlone() {
        List<String> ids = IntStream.range(0, 12).mapToObj(id -> "many" + id).toList();
        ids.forEach(this::read);
        service.redis().cli("SET", "unrelated", "kept");
        refusingWrites(() -> {
            ids.forEach(id -> call("POST", "/names/" + id + "/second"));
            await().until(() -> pending() == 8 + 1);
        });
        assertThat(service.redis().cli("KEYS", "*")).isEqualTo("unrelated");
    }

    @Test
    void aLostRedisGetsNoOldWritesWhenItIsBack() {
        service.redis().freeze();
        CompletableFuture<Response> inFlight = service.sendAsync("POST", "/count", null);
        service.redis().kill();
        assertThat(read("c")).isEqualTo("first");
        service.send("POST", "/count", null).assertProblem(503, "redis-unavailable");
        service.redis().restart();
        assertThat(inFlight.join().status()).isGreaterThanOrEqualTo(500);
        await().until(() -> service.send("POST", "/count", null).status() == 200);
        assertThat(service.redis().cli("GET", "count")).isEqualTo("1");
    }

    @Test
    void cachesTakesAGenericType() {
        record Product(String name) {}
        Cache<List<Product>> cache =
                service.bean(Caches.class).create("lists", 1, new ParameterizedTypeReference<List<Product>>() {});
        List<Product> products = List.of(new Product("Anchor"));
        await().untilAsserted(() -> {
            cache.read("all", () -> Mono.just(products)).block();
            assertThat(cache.read("all", Mono::empty).block()).isEqualTo(products);
        });
    }

    /** Last, since it leaves the service's address with a server that it closes. */
    @Test
    @Order(Integer.MAX_VALUE)
    void writesFindTheNewPrimaryAfterAFailover() {
        try (RedisServer primary = service.redis().failOver()) {
            assertThat(call("PUT", "/names/d/second")).isEqualTo("second");
            assertThat(read("d")).isEqualTo("second");
            await().until(() -> service.send("POST", "/count", null).status() == 200);
            assertThat(primary.cli("GET", "count")).isEqualTo("1");
        }
    }

    private void refusingWrites(Runnable meanwhile) {
        service.redis().cli("CONFIG", "SET", "min-replicas-to-write", "1");
        try {
            meanwhile.run();
        } finally {
            service.redis().cli("CONFIG", "SET", "min-replicas-to-write", "0");
        }
        awaitRecovery();
    }

    private void fill(String id) {
        await().until(() -> {
            read(id);
            return service.redis().cli("EXISTS", "shop:names::" + id).equals("1");
        });
    }

    private String readWithoutLoading(String id) {
        int before = Catalog.loads.get();
        String name = read(id);
        assertThat(Catalog.loads).hasValue(before);
        return name;
    }

    private String read(String id) {
        return call("GET", "/names/" + id);
    }

    private static String call(String method, String path) {
        Response reply = service.send(method, path, null);
        assertThat(reply.status()).as(reply.body()).isEqualTo(200);
        return reply.body();
    }

    private static void awaitRecovery() {
        await().until(() -> connected() == 1 && pending() == 0);
    }

    private static double connected() {
        return service.metric("ballast.redis.factory.connected");
    }

    private static double pending() {
        return service.metric("ballast.cache.evictions.pending");
    }
}
