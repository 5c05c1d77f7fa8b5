package ballast.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ballast.testing.Response;
import ballast.testing.stubs.PostgresServer;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What holds for a pool of four connections, over R2DBC and JDBC alike, with limits scaled down to these. */
abstract class DatabaseContract {

    static String[] settings(String... own) {
        return Stream.concat(
                        Stream.of(own),
                        Stream.of(
                                "ballast.http.deadline=3s",
                                "ballast.database.timeout=1500ms",
                                "ballast.database.max-wait=300ms",
                                "ballast.database.queue=40",
                                "spring.sql.init.mode=always"))
                .toArray(String[]::new);
    }

    abstract PlainService service();

    abstract PostgresServer postgres();

    abstract String poolName();

    /** As the pool's own metrics have it. */
    abstract double connectionsInUse();

    @BeforeEach
    void theDatabaseAnswers() {
        await().until(() -> query("select 1").join().status() == 200);
    }

    @AfterEach
    void noConnectionIsLost() {
        postgres().thaw();
        await().until(() -> connectionsInUse() == 0 && service().metric("ballast.database.waiting") == 0);
    }

    @Test
    void aFrozenDatabaseFailsFastIsNamedAndRecovers() {
        postgres().freeze();
        List<Response> early = burst(50, "/transaction", "select 1");
        // Only a call that had a connection waits for its deadline.
        assertThat(early).filteredOn(reply -> reply.status() == 504).hasSizeLessThanOrEqualTo(4);
        assertThat(early).filteredOn(reply -> reply.status() == 503).hasSizeGreaterThanOrEqualTo(46);
        assertThat(early).as("past the queue").anyMatch(reply -> reply.body().contains("database-busy"));

        query("select 1").join().assertProblem(503, "database-unavailable");
        assertThat(service().get("/other").body()).isEqualTo("served");
        assertThat(service().management("/actuator/health/readiness").status()).isEqualTo(200);
        assertThat(service()
                        .management("/actuator/diagnosis")
                        .json()
                        .at("/databases/" + poolName() + "/available")
                        .asBoolean(true))
                .isFalse();
        assertThat(service().management("/actuator/prometheus").body())
                .contains("ballast_database_available{", "ballast_database_refused_total{");

        postgres().thaw();
        theDatabaseAnswers();
        assertAllServed(burst(20, "/transaction", "select 1"));
    }

    @Test
    void connectionsThatAFailoverLeftSilentAreReplaced() {
        assertAllServed(burst(4, "/query", "select pg_sleep(0.1)"));
        postgres().freezeOpenConnections();
        burst(2, "/transaction", "select 1");
        await().until(() -> connectionsInUse() == 0);
        assertAllServed(burst(20, "/query", "select pg_sleep(0.05)"));
    }

    @Test
    void aStoppedDatabaseIsNoBug() {
        postgres().kill();
        try {
            assertThat(burst(8, "/query", "select 1"))
                    .allSatisfy(reply -> assertThat(reply.body()).contains("database-unavailable"));
        } finally {
            postgres().restart();
        }
        theDatabaseAnswers();
    }

    @Test
    void slowQueriesThatFillThePoolRefuseNothing() {
        double refused = service().metric("ballast.database.refused");
        List<CompletableFuture<Response>> slow =
                Stream.generate(() -> query("select pg_sleep(2)")).limit(4).toList();
        await().pollInterval(Duration.ofMillis(10)).until(() -> connectionsInUse() == 4);
        assertAllServed(burst(30, "/query", "select 1"));
        assertAllServed(slow.stream().map(CompletableFuture::join).toList());
        assertThat(service().metric("ballast.database.refused")).isEqualTo(refused);
    }

    @Test
    void aQueryThatOutlivesItsRequestHoldsUpNoOther() {
        service()
                .get("/query?sql=select+pg_sleep(1.5)", "X-Request-Timeout-Ms: 300")
                .assertProblem(504, "deadline");
        assertThat(service()
                        .get("/query?sql=select+1", "X-Request-Timeout-Ms: 800")
                        .status())
                .isEqualTo(200);
    }

    @Test
    void constraintViolationsAreNoOutage() {
        assertThat(burst(20, "/transaction", "insert into orders values (1) returning id"))
                .allSatisfy(reply -> reply.assertProblem(500, "internal"));
        assertAllServed(burst(1, "/query", "select * from orders"));
    }

    @Test
    void aQueueThatCannotClearIsShed() {
        List<Response> replies = burst(40, "/query", "select pg_sleep(0.6)");
        assertThat(replies).filteredOn(reply -> reply.status() == 200).hasSizeGreaterThanOrEqualTo(12);
        assertThat(replies).filteredOn(reply -> reply.status() == 504).hasSizeLessThanOrEqualTo(8);
        assertThat(replies)
                .filteredOn(reply -> reply.status() == 503)
                .hasSizeGreaterThanOrEqualTo(12)
                .allSatisfy(reply -> reply.assertProblem(503, "database-busy"));
    }

    private static void assertAllServed(List<Response> replies) {
        assertThat(replies).extracting(Response::status).containsOnly(200);
    }

    private CompletableFuture<Response> query(String sql) {
        return call("/query", sql);
    }

    private CompletableFuture<Response> call(String path, String sql) {
        return service().getAsync(path + "?sql=" + URLEncoder.encode(sql, UTF_8));
    }

    private List<Response> burst(int calls, String path, String sql) {
        return Stream.generate(() -> call(path, sql)).limit(calls).toList().stream()
                .map(CompletableFuture::join)
                .toList();
    }
}
