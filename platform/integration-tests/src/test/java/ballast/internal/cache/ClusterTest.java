package ballast.internal.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ballast.testing.Fixture;
import ballast.testing.FixtureService;
import ballast.testing.stubs.Certificates;
import ballast.testing.stubs.Child;
import ballast.testing.stubs.Listener;
import ballast.testing.stubs.RedisServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** Redis as ElastiCache offers it: a cluster with replicas, behind TLS and credentials. */
class ClusterTest {

    private static final int KEYS = 30;

    @TempDir
    Path folder;

    private final List<RedisServer> nodes = new ArrayList<>();

    @AfterEach
    void stopNodes() {
        nodes.forEach(RedisServer::close);
    }

    @Test
    void aPrimaryKilledUnderLoadCostsNoRequestAndNoStaleRead() throws Exception {
        Certificates certificate = Certificates.create(folder.resolve("redis.p12"), "ip:127.0.0.1");
        int tlsPort = formCluster(certificate.pem().toString());
        try (FixtureService service = start(certificate, "p%40ss", tlsPort, true)) {
            AtomicInteger version = new AtomicInteger(36);
            Callable<Boolean> allCached = () -> {
                // Each round reads every key, writes it, and reads it back twice. Only one read should miss.
                service.directory().reset();
                int age = version.incrementAndGet();
                IntStream.range(0, KEYS)
                        .parallel()
                        .mapToObj(key -> "/t/cached/" + key)
                        .forEach(path -> {
                            assertThat(service.get(path).json().path("age").asInt())
                                    .as("the last round's value, which a promoted replica must not undo")
                                    .isEqualTo(age - 1);
                            assertThat(service.send("PUT", path, "{\"age\":" + age + "}")
                                            .status())
                                    .isEqualTo(200);
                            assertThat(service.get(path).json().path("age").asInt())
                                    .isEqualTo(age);
                            assertThat(service.get(path).json().path("age").asInt())
                                    .isEqualTo(age);
                        });
                return service.directory().calls() == 2 * KEYS;
            };
            await().atMost(Duration.ofSeconds(40)).until(allCached);
            assertThat(nodes.get(0).cli("DBSIZE")).isNotEqualTo("0");

            CompletableFuture<Void> kill = CompletableFuture.runAsync(nodes.get(0)::kill);
            await().atMost(Duration.ofSeconds(60))
                    .until(() -> allCached.call()
                            && nodes.get(1).cli("CLUSTER", "NODES").contains("master,fail ")
                            && allCached.call());
            kill.join();
            nodes.stream()
                    .skip(1)
                    .forEach(node -> assertThat(node.cli("ACL", "LOG")).isEmpty());
        }
    }

    @ParameterizedTest
    @CsvSource({"ip:127.0.0.1,wrong,WRONGPASS", "dns:elsewhere.test,p%40ss,subject alternative name"})
    @ExtendWith(OutputCaptureExtension.class)
    void aWrongPasswordOrHostNameIsLoggedAndCostsNoRequest(
            String name, String password, String reason, CapturedOutput log) throws Exception {
        Certificates certificate = Certificates.create(folder.resolve("redis.p12"), name);
        int port = Listener.freePort();
        RedisServer node = startNode(certificate.pem().toString(), port, "");
        try (FixtureService service = start(certificate, password, port, false)) {
            await().until(() -> log.getAll().matches("(?s).*Serving without Redis[^\\n]*" + reason + ".*"));
            assertThat(service.get("/t/cached/7").status()).isEqualTo(200);
            assertThat(node.cli("DBSIZE")).isEqualTo("0");
        }
    }

    private static FixtureService start(Certificates certificate, String password, int port, boolean cluster) {
        List<String> settings = new ArrayList<>(certificate.bundle("redis", "truststore"));
        settings.addAll(List.of(
                "spring.application.name=orders",
                "REDIS_URL=rediss://orders:" + password + "@127.0.0.1:" + port,
                "ballast.redis.cluster=" + cluster,
                "ballast.redis.ssl-bundle=redis"));
        return Fixture.with(settings.toArray(String[]::new)).start();
    }

    private RedisServer startNode(String pem, int tlsPort, String more) {
        List<String> arguments =
                new ArrayList<>(List.of("--tls-cert-file", pem, "--tls-key-file", pem, "--tls-ca-cert-file", pem));
        String options =
                "--tls-port %d --tls-auth-clients no %s %s".formatted(tlsPort, DocumentedAcl.user("p@ss"), more);
        arguments.addAll(List.of(options.split(" ")));
        RedisServer node = RedisServer.start(arguments.toArray(String[]::new));
        nodes.add(node);
        return node;
    }

    /** Three primaries with a replica each. Returns the first one's TLS port. */
    private int formCluster(String pem) {
        List<Integer> ports = Stream.generate(Listener::freePort).limit(6).toList();
        String options = " --cluster-enabled yes --cluster-node-timeout 2000 --tls-cluster yes --tls-replication yes"
                + " --repl-diskless-sync-delay 0";
        ports.forEach(port -> startNode(pem, port, "--cluster-port " + Listener.freePort() + options));
        List<String> create = new ArrayList<>(List.of("redis-cli", "--tls", "--cacert", pem, "--cluster", "create"));
        ports.forEach(port -> create.add("127.0.0.1:" + port));
        create.addAll(List.of("--cluster-replicas", "1", "--cluster-yes"));
        assertThat(Child.output(create, Duration.ofMinutes(1))).contains("All 16384 slots covered");
        for (RedisServer node : nodes) {
            await().until(() ->
                    node.cli("INFO", "replication").matches("(?s).*(state=online|master_link_status:up).*"));
            // From here on, only the credentials in the URL can touch a key.
            node.cli("ACL", "SETUSER", "default", "resetkeys");
        }
        return ports.get(0);
    }
}
