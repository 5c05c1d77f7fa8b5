package ballast.internal.admission;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ballast.internal.core.Cause;
import ballast.internal.core.Pressure;
import ballast.internal.core.Problem;
import ballast.internal.core.RequestContext;
import ballast.internal.runtime.RequestLoops;
import ballast.testing.Fixture;
import ballast.testing.FixtureService;
import ballast.testing.Response;
import ballast.testing.Wire;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.http.HttpHeaders;
import reactor.core.publisher.Mono;

class AdmissionTest {
    @RegisterExtension
    static final FixtureService service = Fixture.with(
            "ballast.http.max-in-flight=2",
            "ballast.http.deadline=50s",
            "ballast.http.routes[0].path=/t/via/directory/critical",
            "ballast.http.routes[0].priority=Critical",
            "ballast.http.routes[1].path=/t/via/directory/sheddable",
            "ballast.http.routes[1].priority=sheddable");

    @AfterEach
    void nothingIsInFlight() {
        await().until(() -> service.metric("ballast.requests.active") == 0);
    }

    @ParameterizedTest
    @CsvSource({
        "7, '', normal",
        "7, critical, normal",
        "7, SHEDDABLE, sheddable",
        "7, u=1, normal",
        "critical/, '', critical",
        "critical, normal, normal",
        "sheddable, normal, sheddable"
    })
    void aRequestCanOnlyLowerItsPriorityAndUpstreamsAreTold(String id, String asked, String expected) {
        assertThat(service.get("/t/via/directory/" + id, "X-Request-Priority: " + asked)
                        .status())
                .isEqualTo(200);

        assertThat(service.directory().lastHeaders().get("X-Request-Priority")).isEqualTo(expected);
    }

    @Test
    void theLowestPriorityIsRefusedFirstAndTheDiagnosisNamesTheCaller() throws IOException {
        service.identity().register("secret-token", "batch \"job\"", "people:read");
        String batch = "Authorization: Bearer secret-token";
        assertThat(service.get("/t/caller", batch).status()).isEqualTo(200);

        try (Wire a = service.connect();
                Wire b = service.connect()) {
            hold(a, 1);
            service.get("/t/via/directory/sheddable", batch).assertProblem(503, "overloaded");
            assertThat(service.get("/t/via/directory/7").status()).isEqualTo(200);
            hold(b, 2);
            service.get("/t/via/directory/7", batch).assertProblem(503, "overloaded");
            service.get("/t/via/directory/7", "Authorization: Bearer unchecked", "X-Forwarded-For: 192.0.2.7")
                    .assertProblem(503, "overloaded");
            assertThat(service.get("/t/via/directory/critical").status()).isEqualTo(200);
        }

        assertThat(Stream.of("sheddable", "normal", "critical")
                        .map(priority -> service.metric("ballast.shed", "priority", priority)))
                .containsExactly(1.0, 2.0, 0.0);
        assertThat(service.metric("ballast.shed.heaviest.share")).isEqualTo(2.0 / 3);
        Response diagnosis = service.management("/actuator/diagnosis");
        assertThat(diagnosis.json().path("heaviestCallers").findValuesAsString("name"))
                .containsExactly("batch \"job\"", "192.0.2.7");
        assertThat(diagnosis.body()).doesNotContain("secret-token", "unchecked");
    }

    @Test
    void fastRefusalsOfCallersDoNotShortenTheDelayOfFailures() {
        FailureDelay failureDelay = service.bean(FailureDelay.class);
        failureDelay.forget();
        for (int n = 0; n < 200; n++) {
            failureDelay.learnFrom(ended(n % 2 == 0 ? 401 : 404));
        }
        assertThat(delay(failureDelay)).isGreaterThan(Duration.ofMillis(100));

        for (int n = 0; n < 200; n++) {
            failureDelay.learnFrom(ended(200));
        }
        assertThat(delay(failureDelay)).isLessThan(Duration.ofMillis(10));
    }

    /** In one task of the loop, so that its queue cannot move. */
    @Test
    void aRequestThatQueuesBehindALongWaitKnowsOfTheBacklog() {
        Admission admission = service.bean(Admission.class);
        EventLoop loop = service.bean(RequestLoops.class).nearest();
        List<Pressure> seen = CompletableFuture.supplyAsync(
                        () -> Stream.generate(() -> pressureOnArrival(admission, loop))
                                .limit(3)
                                .toList(),
                        loop)
                .join();

        assertThat(seen).containsExactly(Pressure.NONE, Pressure.NONE, Pressure.BACKLOG);
    }

    /** Then keeps the loop busy for longer than the queue's target. */
    private static Pressure pressureOnArrival(Admission admission, EventLoop loop) {
        RequestContext request = new RequestContext(io.opentelemetry.context.Context.root(), null, null);
        admission
                .run(request, HttpHeaders.EMPTY, loop, Mono::empty)
                .doFinally(_ -> request.end(0))
                .subscribe();
        long start = System.nanoTime();
        while (System.nanoTime() - start < Duration.ofMillis(60).toNanos()) {
            // Spins, since BlockHound would stop a wait.
        }
        return request.loopPressure();
    }

    private static RequestContext ended(int status) {
        RequestContext request = new RequestContext(io.opentelemetry.context.Context.root(), null, null);
        request.end(status);
        return request;
    }

    private static Duration delay(FailureDelay failureDelay) {
        RequestContext request = ended(502);
        request.startDeadline(Duration.ofSeconds(5), false);
        return failureDelay.delayFor(new Problem(Cause.UPSTREAM_FAILED, ""), request);
    }

    private static void hold(Wire wire, int total) throws IOException {
        await().until(() -> service.metric("ballast.requests.active") == total - 1);
        wire.send(Wire.head("GET /t/never"));
        await().until(() -> service.metric("ballast.requests.active") == total);
    }
}
