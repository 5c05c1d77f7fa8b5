package ballast.internal.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ballast.Upstreams;
import ballast.testing.Fixture;
import ballast.testing.FixtureService;
import ballast.testing.Response;
import ballast.testing.Wire;
import ballast.testing.stubs.Fault;
import ballast.testing.stubs.Reply;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;

/** What the caller gets for each thing that an upstream can do. */
class UpstreamRepliesTest {

    private static final String READ = "/t/via/directory/7";

    @RegisterExtension
    static final FixtureService service = Fixture.with(
            "ballast.upstreams.directory.breaker-minimum-calls=100000",
            "ballast.upstreams.directory.retry-budget=2",
            "ballast.upstreams.directory.timeout=30s",
            "ballast.http.deadline=40s",
            "ballast.upstreams.hasty.url=${DIRECTORY_URL}",
            "ballast.upstreams.hasty.timeout=500ms");

    @AfterEach
    void nothingIsStillHeld() {
        await().until(() -> service.metric("reactor.netty.connection.provider.active.connections") == 0
                && service.metric("ballast.bodies.held") == 0
                && service.metric("resilience4j.bulkhead.available.concurrent.calls")
                        == service.metric("resilience4j.bulkhead.max.allowed.concurrent.calls"));
    }

    @ParameterizedTest
    @CsvSource({
        "404,404,upstream-declined",
        "409,409,upstream-declined",
        "422,422,upstream-declined",
        "429,503,upstream-throttled",
        "400,502,upstream-failed",
        "401,502,upstream-failed",
        "500,502,upstream-failed",
        "503,502,upstream-failed"
    })
    void theStatusDecidesWithOrWithoutABody(int theirs, int ours, String cause) {
        for (Fault fault : List.of(Fault.status(theirs), Fault.status(theirs, 200_000))) {
            service.directory().fault(fault);
            assertThat(service.get(READ).assertProblem(ours, cause)).contains("directory");
        }
    }

    static Stream<Named<Fault>> brokenReplies() {
        return Stream.of(
                Named.of("HTML", Fault.html()),
                Named.of("no body", Fault.status(200)),
                Named.of("broken JSON", Fault.reply(Reply.json(200, "{\"id\":"))),
                Named.of("JSON null", Fault.reply(Reply.json(200, "null"))),
                Named.of("a redirect", Fault.redirect("/people/8")),
                Named.of("a reset", Fault.reset()),
                Named.of("a cut body", Fault.cutMidBody()),
                Named.of("over 8 MB", Fault.oversize(8 * 1024 * 1024)));
    }

    @ParameterizedTest
    @MethodSource("brokenReplies")
    void aBrokenReplyIsA502(Fault fault) {
        service.directory().fault(fault);
        service.get(READ).assertProblem(502, "upstream-failed");
        assertThat(service.directory().calls("GET /people/8")).isZero();
    }

    @Test
    void aFailureLosesTheCachingHeadersOfTheSuccess() {
        assertThat(service.get("/t/list/7").header("Cache-Control")).isEqualTo("max-age=60");
        service.directory().fault(Fault.status(500));
        Response failure = service.get("/t/list/7");
        assertThat(failure.header("Cache-Control")).isEqualTo("no-store");
        assertThat(failure.header("ETag")).isNull();
    }

    @Test
    void aCallBehindMonoCacheOutlivesItsFirstCaller() {
        service.directory().fault(Fault.delay(Duration.ofSeconds(1)));
        Response hasty = service.get("/t/remembered", "X-Request-Timeout-Ms: 300");
        hasty.assertProblem(504, "deadline");
        assertThat(hasty.header("X-Content-Type-Options")).isEqualTo("nosniff");
        assertThat(service.get("/t/remembered").status()).isEqualTo(200);
    }

    @Test
    void aReplyJustUnder8MbIsServed() {
        service.directory().fault(Fault.oversize(8 * 1024 * 1024 - 20_000));
        assertThat(service.get(READ).status()).isEqualTo(200);
    }

    @Test
    void theTimeoutCoversTheBodyAndCancelsTheCall() {
        for (Fault fault : List.of(
                Fault.hang(),
                Fault.reply(new Reply(200, "application/json", Flux.just("{").concatWith(Flux.never()))))) {
            service.directory().fault(fault);
            service.get("/t/via/hasty/7").assertProblem(504, "upstream-timeout");
            await().until(() -> service.directory().inFlight() == 0);
        }
    }

    @Test
    void aReadIsTriedAgainAndAWriteNever() {
        service.directory().fault(Fault.reset().first(2));
        assertThat(service.get(READ).status()).isEqualTo(200);
        assertThat(service.directory().calls("GET /people/7")).isEqualTo(3);

        service.directory().fault(Fault.reset().first(1));
        service.send("POST", "/t/create", "{}").assertProblem(502, "upstream-failed");
        assertThat(service.directory().calls("POST /people")).isOne();
    }

    @Test
    void aStreamMayPassTheSizeLimit() {
        Flux<String> items =
                Flux.just("{\"id\":\"" + "x".repeat(100_000) + "\"}\n").repeat(99);
        service.directory().fault(Fault.reply(new Reply(200, "application/x-ndjson", items)));
        assertThat(service.get("/t/stream/7").body().lines().count()).isEqualTo(100);
    }

    @Test
    void aStreamThatBreaksIsAborted() throws IOException {
        service.directory().fault(Fault.cutMidBody());
        try (Wire wire = service.connect()) {
            assertThat(wire.send(Wire.head("GET /t/stream/7")).rest())
                    .contains("\"c0\"")
                    .doesNotContain("\r\n0\r\n\r\n");
        }
    }

    @Test
    void aCallerWhoHangsUpCancelsTheCall() throws IOException {
        service.directory().fault(Fault.hang());
        try (Wire wire = service.connect()) {
            wire.send(Wire.head("GET " + READ));
            await().until(() -> service.directory().inFlight() == 1);
        }
        await().until(() -> service.directory().cancelled() == 1);
    }

    @Test
    void aBodyDroppedOutsideARequestIsReleased() {
        service.directory().fault(Fault.status(200, 500_000));
        WebClient client = service.bean(Upstreams.class).webClient("hasty");
        assertThat(client.get()
                        .uri("/people/7")
                        .retrieve()
                        .toEntityFlux(String.class)
                        .block()
                        .getStatusCode()
                        .value())
                .isEqualTo(200);
    }
}
