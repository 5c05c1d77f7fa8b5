package ballast.internal.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ballast.testing.Fixture;
import ballast.testing.FixtureService;
import ballast.testing.stubs.Listener;
import ballast.testing.stubs.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** The cache on each kind of Redis, with the documented rights and no others. */
@ExtendWith(OutputCaptureExtension.class)
class RedisCacheStoreTest {

    private static final String KEY = "orders:items:v1:7";
    private static final List<String> VERSIONS = List.of("orders:items:v0:7", KEY, "orders:items:v2:7");

    @Test
    void aWriteEvictsEveryVersionBehindOneEndpointWithHashSlots() {
        try (RedisServer redis = nodeWithEverySlot();
                FixtureService service = start(redis, "")) {
            assertThat(redis.cli("DEL", VERSIONS.get(0), KEY)).contains("CROSSSLOT");
            VERSIONS.forEach(key -> redis.cli("SET", key, "{}"));
            write(service, "7");
            await().untilAsserted(() -> assertThat(redis.cli("KEYS", "*")).isEmpty());
            assertThat(redis.cli("INFO", "errorstats")).contains("errorstat_CROSSSLOT:count=1");
        }
    }

    @Test
    void aDatabaseNumberNeedsOnlyTheDocumentedRights() {
        try (RedisServer redis = redis("");
                FixtureService service = start(redis, "/3")) {
            await().until(() ->
                    read(service) && redis.cli("-n", "3", "GET", KEY).contains("Ada"));
            write(service, "7");
            await().until(() -> redis.cli("-n", "3", "GET", KEY).isEmpty());
            DocumentedAcl.assertNothingRefused(redis);
        }
    }

    @Test
    void aSlotOnTheMoveNeedsOnlyTheDocumentedRights() {
        try (RedisServer source = nodeWithEverySlot();
                RedisServer target = node()) {
            String bus =
                    target.cli("CONFIG", "GET", "cluster-port").lines().toList().get(1);
            source.cli("CLUSTER", "MEET", "127.0.0.1", Integer.toString(target.port()), bus);
            String slot = source.cli("CLUSTER", "KEYSLOT", KEY);
            await().atMost(Duration.ofSeconds(30))
                    .until(() -> target.cli("CLUSTER", "INFO").contains("cluster_state:ok"));
            moveSlot(target, slot, "IMPORTING", source);
            moveSlot(source, slot, "MIGRATING", target);
            try (FixtureService service = start(source, "", "ballast.redis.cluster=true")) {
                await().until(() -> read(service) && service.metric("ballast.cache.reads", "result", "hit") > 0);
                assertThat(target.cli("KEYS", "*")).isEqualTo(KEY);
                write(service, "7");
                await().until(() -> target.cli("KEYS", "*").isEmpty());
                List.of(source, target).forEach(DocumentedAcl::assertNothingRefused);
            }
        }
    }

    @Test
    void refusalsAreLoggedWithTheirReasonButNotEveryTime(CapturedOutput log) {
        try (RedisServer redis = redis("");
                FixtureService service = start(redis, "")) {
            redis.cli("CONFIG", "SET", "maxmemory", "1");
            await().until(() -> read(service) && log.getAll().matches("(?s).*Redis refused[^\\n]*OOM.*"));

            redis.cli("ACL", "SETUSER", "orders", "-del");
            IntStream.range(0, 20).forEach(id -> write(service, "id" + id));
            await().until(() -> log.getAll().matches("(?s).*Could not evict from orders:items[^\\n]*NOPERM.*"));
            assertThat(log.getAll().lines().filter(line -> line.contains("Could not evict")))
                    .hasSizeLessThan(4);
        }
    }

    private static void moveSlot(RedisServer node, String slot, String direction, RedisServer other) {
        assertThat(node.cli("CLUSTER", "SETSLOT", slot, direction, other.cli("CLUSTER", "MYID")))
                .isEqualTo("OK");
    }

    private static RedisServer redis(String options) {
        return RedisServer.start((DocumentedAcl.user("secret") + options).split(" "));
    }

    private static RedisServer node() {
        return redis(" --cluster-enabled yes --cluster-port " + Listener.freePort());
    }

    private static RedisServer nodeWithEverySlot() {
        RedisServer node = node();
        node.cli("CLUSTER", "ADDSLOTSRANGE", "0", "16383");
        await().until(() -> node.cli("CLUSTER", "INFO").contains("cluster_state:ok"));
        return node;
    }

    private static FixtureService start(RedisServer redis, String database) {
        return start(redis, database, "ballast.redis.cluster=false");
    }

    private static FixtureService start(RedisServer redis, String database, String mode) {
        String url = "REDIS_URL=redis://orders:secret@127.0.0.1:" + redis.port() + database;
        FixtureService service =
                Fixture.with("spring.application.name=orders", url, mode).start();
        try {
            await().until(() -> service.metric("ballast.redis.connections") == 2);
            return service;
        } catch (RuntimeException e) {
            service.close();
            throw e;
        }
    }

    private static boolean read(FixtureService service) {
        return service.get("/t/cached/7").status() == 200;
    }

    private static void write(FixtureService service, String id) {
        assertThat(service.send("PUT", "/t/cached/" + id, "{\"firstName\":\"Grace\"}")
                        .status())
                .isEqualTo(200);
    }
}
