package ballast.internal.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ballast.testing.Fixture;
import ballast.testing.FixtureService;
import ballast.testing.Response;
import ballast.testing.Wire;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What is full says so with a 503, and takes work again once it has room. */
class CapacityTest {

    @RegisterExtension
    static final FixtureService service = Fixture.with(
            "ballast.http.max-in-flight=3",
            "ballast.http.max-streams=1",
            "ballast.http.body-memory=100KB",
            "ballast.http.deadline=50s",
            "ballast.http.routes[0].path=/t/relay/*",
            "ballast.http.routes[0].max-body=20MB",
            "ballast.upstreams.directory.timeout=50s",
            "ballast.threads.blocking-threads=1",
            "ballast.threads.blocking-queue=1");

    @AfterEach
    void everythingIsGivenBack() {
        for (String gauge :
                List.of("requests.active", "streams.active", "bodies.held", "pool.running", "pool.waiting")) {
            await(gauge).until(() -> service.metric("ballast." + gauge) == 0);
        }
    }

    @Test
    void requestsInFlight() throws IOException {
        try (Wire a = service.connect();
                Wire b = service.connect();
                Wire c = service.connect()) {
            for (Wire wire : List.of(a, b, c)) {
                wire.send(Wire.head("GET /t/never"));
            }
            await().until(() -> service.metric("ballast.requests.active") == 3);
            service.get("/public").assertProblem(503, "overloaded");
            assertThat(service.management("/actuator/health/readiness").status())
                    .isEqualTo(200);
        }
    }

    @Test
    void streams() throws IOException {
        try (Wire wire = service.connect()) {
            wire.send(Wire.head("GET /t/stalls")).readUntil("first");
            service.get("/t/stalls").assertProblem(503, "too-many-streams");
            assertThat(service.get("/t/list/7").json())
                    .as("a short list is no stream")
                    .hasSize(10);
        }
    }

    @Test
    void memoryForBodies() throws IOException {
        try (Wire wire = service.connect()) {
            wire.send(Wire.head("POST /t/echo", "Content-Type: application/json", "Content-Length: 90000")
                    + " ".repeat(89_000));
            await().until(() -> service.metric("ballast.bodies.held") >= 89_000);
            service.send("POST", "/t/echo", " ".repeat(50_000) + "{}").assertProblem(503, "body-memory-full");
            assertThat(service.send("POST", "/t/echo", "{\"firstName\":\"a\"}").status())
                    .isEqualTo(200);
        }
    }

    @Test
    void anUploadThatIsSentOnHoldsOnlyWhatIsQueued() throws IOException {
        try (Wire wire = service.connect()) {
            wire.send(Wire.head("POST /t/relay/directory", "Content-Length: 20000000"))
                    .send(" ".repeat(19_000_000));
            assertThat(service.metric("ballast.bodies.held")).isEqualTo(1 << 20);
        }
    }

    @Test
    void theBlockingPool() {
        List<CompletableFuture<Response>> held = List.of(service.getAsync("/t/wait"), service.getAsync("/t/wait"));
        await().until(() -> service.metric("ballast.pool.running") == 1 && service.metric("ballast.pool.waiting") == 1);
        service.get("/t/wait").assertProblem(503, "pool-full");
        assertThat(service.metric("ballast.pool.refused", "pool", "blocking")).isOne();
        service.bean(Fixture.Routes.class).gate.release(2);
        assertThat(held).allMatch(reply -> reply.join().body().equals("true"));
    }
}
