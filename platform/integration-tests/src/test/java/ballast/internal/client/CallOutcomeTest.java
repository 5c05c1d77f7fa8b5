package ballast.internal.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ballast.Cache;
import ballast.Caches;
import ballast.Upstreams;
import ballast.internal.core.Cause;
import ballast.internal.core.Problems;
import ballast.testing.Fixture;
import ballast.testing.FixtureService;
import ballast.testing.Wire;
import ballast.testing.stubs.Fault;
import ballast.testing.stubs.Listener;
import ballast.testing.stubs.Reply;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The breaker, the metrics and the cache agree on what became of a call. */
class CallOutcomeTest {
    @RegisterExtension
    static final FixtureService service = Fixture.with(
            "ballast.upstreams.directory.breaker-minimum-calls=100000",
            "ballast.upstreams.directory.timeout=30s",
            "ballast.upstreams.brief.url=${DIRECTORY_URL}",
            "ballast.upstreams.relayed.url=${DIRECTORY_URL}",
            "ballast.upstreams.refusing.url=${DIRECTORY_URL}",
            "ballast.upstreams.refusing.breaker-minimum-calls=1",
            "ballast.upstreams.refusing.breaker-open-for=1m",
            "ballast.upstreams.absent.url=http://127.0.0.1:" + Listener.freePort(),
            "ballast.redis.timeout=10s",
            "ballast.http.routes[0].path=/t/*/directory/hasty",
            "ballast.http.routes[0].deadline=500ms",
            "ballast.http.routes[1].path=/t/cached/hasty",
            "ballast.http.routes[1].deadline=500ms");

    private record Counts(double failed, double successful, double inMetrics) {
        static Counts now(String error) {
            return new Counts(
                    breakerCalls("failed"),
                    breakerCalls("successful"),
                    service.metric("http.client.requests", "client.name", "directory", "error", error));
        }

        private static double breakerCalls(String kind) {
            return service.metric("resilience4j.circuitbreaker.calls", "name", "directory", "kind", kind);
        }
    }

    @BeforeEach
    void theTokenIsCachedAndRedisIsConnected() {
        service.get("/t/caller");
        await().until(() -> service.metric("ballast.redis.connections") == 2);
    }

    @ParameterizedTest
    @CsvSource({"401, upstream-failed", "403, upstream-failed", "429, upstream-throttled"})
    void aRefusalReachesTheMetricsAndNotTheBreaker(int status, String error) {
        service.directory().fault(Fault.status(status));

        assertRecorded(error, 0, () -> service.get("/t/via/directory/7"));
    }

    @Test
    void anUndecodableReplyIsAFailure() {
        for (Fault fault : List.of(
                Fault.html(),
                Fault.reply(new Reply(200, "application/json;charset=none", Mono.just("{}"))),
                Fault.status(200),
                Fault.reply(Reply.json(200, "{\"age\":\"old\"}")))) {
            service.directory().fault(fault);

            assertRecorded("upstream-failed", 1, () -> service.get("/t/via/directory/7"));
            assertRecorded("upstream-failed", 1, () -> service.get("/t/list/7"));
            assertRecorded(
                    "upstream-failed",
                    1,
                    () -> client("directory")
                            .get()
                            .exchangeToMono(reply -> reply.toEntity(Fixture.Item.class))
                            .onErrorComplete()
                            .block());
        }
    }

    @Test
    void a500ThatIsStreamedOnIsAFailure() {
        service.directory().fault(Fault.reply(new Reply(500, "application/x-ndjson", Flux.just("{}\n", "{}\n"))));

        assertRecorded(
                "upstream-failed",
                1,
                () -> client("directory")
                        .get()
                        .exchangeToFlux(reply -> reply.bodyToFlux(String.class))
                        .blockLast());
    }

    @Test
    void aMistakeOfOursIsNotTheUpstreams() {
        WebClient client = client("directory");
        for (WebClient.RequestHeadersSpec<?> request : List.of(
                client.get().header("X-Name", "a\r\nb"),
                client.post().body(Mono.error(new IllegalArgumentException()), String.class),
                client.post()
                        .body(Flux.just("a").concatWith(Mono.error(new IOException("No such file"))), String.class))) {
            assertRecorded(
                    "internal",
                    0,
                    () -> request.retrieve()
                            .toBodilessEntity()
                            .onErrorComplete()
                            .block());
        }
    }

    @ParameterizedTest
    @CsvSource({"/t/via/directory/hasty", "/t/cached/hasty"})
    void aHangCountsWhenTheRoutesDeadlineComesFirst(String path) {
        service.directory().fault(Fault.hang());

        assertRecorded("upstream-timeout", 1, () -> service.get(path).assertProblem(504, "deadline"));
        assertRecorded("cancelled", 0, () -> service.get(path, "X-Request-Timeout-Ms: 400"));
    }

    @Test
    void anUpstreamThatDeclinesAShortenedDeadlineIsNobodysFailure() {
        service.directory().fault(Fault.status(504));
        double before = service.metric("ballast.problems", "cause", "caller-deadline");

        assertRecorded(
                "deadline",
                0,
                () -> service.get("/t/via/directory/7", "X-Request-Timeout-Ms: 4000")
                        .assertProblem(504, "deadline"));
        assertThat(service.metric("ballast.problems", "cause", "caller-deadline"))
                .isEqualTo(before + 1);
    }

    @Test
    void aSlowReaderOfOursIsNotTheUpstreamsTimeout() {
        service.directory().contacts("long", 100_000);

        client("brief")
                .get()
                .uri("/people/long/contacts")
                .retrieve()
                .bodyToFlux(Fixture.Item.class)
                .concatMap(_ -> Mono.never())
                .onErrorComplete()
                .subscribe();

        await().until(() -> service.metric("http.client.requests", "client.name", "brief") == 1);
        assertThat(service.metric("http.client.requests", "client.name", "brief", "error", "deadline"))
                .isOne();
    }

    @Test
    void aCallerWhoIsSlowToUploadWhatIsPassedOnGetsA408() throws IOException {
        try (Wire wire = service.connect()) {
            wire.send(Wire.head("POST /t/relay/relayed", "Content-Length: 2") + "{");

            wire.reply().assertProblem(408, "slow-caller");
        }
    }

    @Test
    void aLoadThatHangsEndsWhileItStillHasReaders() {
        Throwable error = cache("hanging")
                .read("k", Mono::never)
                .materialize()
                .block(Duration.ofSeconds(30))
                .getThrowable();

        assertThat(Problems.of(error).reason()).isEqualTo(Cause.DEADLINE);
    }

    @Test
    void aKeyIsBypassedOnlyWhileItsWriteMayStillBeApplied() {
        service.directory().fault(Fault.status(500));
        assertThat(isBypassedAfter("answered", put("refusing"))).isFalse();
        assertThat(isBypassedAfter("breaker-open", put("refusing"))).isFalse();
        assertThat(service.directory().calls()).isOne();
        assertThat(isBypassedAfter("not-connected", put("absent"))).isFalse();

        service.directory().fault(Fault.reset());
        assertThat(isBypassedAfter("reset", put("directory"))).isTrue();
        assertThat(isBypassedAfter("swallowed", put("directory").onErrorComplete()))
                .isTrue();
        service.directory().fault(Fault.status(504));
        assertThat(isBypassedAfter("gateway", put("directory"))).isTrue();
        assertThat(isBypassedAfter("database", Mono.error(new TimeoutException())))
                .isTrue();
    }

    /** Also checks that the write evicted, whatever became of it. */
    private static boolean isBypassedAfter(String name, Mono<?> change) {
        Cache<String> cache = cache(name);
        service.redis().cli("SET", "application:" + name + ":v1:k", "\"old\"");
        assertThat(cache.read("k", Mono::empty).block()).isEqualTo("old");

        cache.write("k", change).onErrorComplete().block();

        assertThat(service.redis().cli("EXISTS", "application:" + name + ":v1:k"))
                .isEqualTo("0");
        assertThat(cache.read("k", () -> Mono.just("new")).block()).isEqualTo("new");
        return service.metric("ballast.cache.reads", "cache", name, "result", "bypass") > 0;
    }

    private static void assertRecorded(String error, int failures, Runnable call) {
        Counts before = Counts.now(error);

        call.run();

        await().untilAsserted(() -> assertThat(Counts.now(error))
                .isEqualTo(new Counts(before.failed() + failures, before.successful(), before.inMetrics() + 1)));
    }

    private static Mono<?> put(String upstream) {
        return client(upstream)
                .put()
                .uri("/people/7")
                .bodyValue("{}")
                .retrieve()
                .toBodilessEntity();
    }

    private static Cache<String> cache(String name) {
        return service.bean(Caches.class).create(name, 1, String.class);
    }

    private static WebClient client(String upstream) {
        return service.bean(Upstreams.class).webClient(upstream);
    }
}
