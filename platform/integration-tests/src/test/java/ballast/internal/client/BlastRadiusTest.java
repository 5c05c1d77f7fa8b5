package ballast.internal.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ballast.Cache;
import ballast.Caches;
import ballast.Upstreams;
import ballast.testing.Fixture;
import ballast.testing.FixtureService;
import ballast.testing.Response;
import ballast.testing.stubs.Fault;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.annotation.Import;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What an open breaker and a throttling upstream refuse, and what they leave alone. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class BlastRadiusTest {
    private static final int MINIMUM_CALLS = 6;

    @RegisterExtension
    static final FixtureService service = new FixtureService(
            Application.class,
            "ballast.upstreams.identity.breaker-minimum-calls=" + MINIMUM_CALLS,
            "ballast.upstreams.identity.breaker-open-for=1m",
            "ballast.upstreams.poisoned.url=${DIRECTORY_URL}",
            "ballast.upstreams.poisoned.breaker-minimum-calls=" + MINIMUM_CALLS,
            "ballast.upstreams.poisoned.breaker-open-for=1m",
            "ballast.upstreams.partial.url=${DIRECTORY_URL}",
            "ballast.upstreams.partial.breaker-minimum-calls=" + MINIMUM_CALLS,
            "ballast.upstreams.partial.breaker-open-for=1m",
            "ballast.upstreams.recovering.url=${DIRECTORY_URL}",
            "ballast.upstreams.recovering.breaker-minimum-calls=" + MINIMUM_CALLS,
            "ballast.upstreams.throttling.url=${DIRECTORY_URL}",
            "ballast.upstreams.throttling.breaker-minimum-calls=" + MINIMUM_CALLS,
            "ballast.upstreams.recovering.breaker-open-for=1s",
            "ballast.upstreams.recovering.timeout=30s");

    @Import({Fixture.class, Routes.class})
    static class Application {}

    @RestController
    static class Routes {
        private final Upstreams upstreams;
        private final Cache<String> cache;

        Routes(Upstreams upstreams, Caches caches) {
            this.upstreams = upstreams;
            cache = caches.create("fan-out", 1, String.class);
        }

        /** Built with no template, so that the metrics know no endpoint. */
        @GetMapping("/t/contacts/{upstream}/{id}")
        Mono<String> contacts(@PathVariable String upstream, @PathVariable String id) {
            return upstreams
                    .webClient(upstream)
                    .get()
                    .uri(builder -> builder.path("/people/{id}/contacts").build(id))
                    .retrieve()
                    .bodyToMono(String.class);
        }

        @GetMapping("/t/fan-out")
        Mono<Long> fanOut() {
            return Flux.range(0, 20)
                    .flatMap(n -> n % 2 == 0
                            ? contacts("recovering", "" + n)
                            : cache.read("" + n, () -> contacts("recovering", "" + n)))
                    .count();
        }

        @GetMapping("/t/retrying")
        Mono<String> retrying() {
            return contacts("throttling", "7").retry(3);
        }
    }

    @Test
    void aBrokenRecordIsRefusedAlone() {
        service.directory()
                .fault(Fault.status(500).when(request -> request.uri().endsWith("/7")));
        for (int call = 0; call < MINIMUM_CALLS; call++) {
            service.get("/t/via/poisoned/7").assertProblem(502, "upstream-failed");
        }

        service.get("/t/via/poisoned/7").assertProblem(503, "breaker-open");
        assertThat(service.get("/t/via/poisoned/8").status()).isEqualTo(200);
    }

    @Test
    void aBrokenEndpointIsRefusedAlone() {
        service.directory()
                .fault(Fault.status(500).when(request -> request.uri().endsWith("/contacts")));
        for (int id = 0; id < MINIMUM_CALLS; id++) {
            service.get("/t/contacts/partial/" + id).assertProblem(502, "upstream-failed");
        }

        service.get("/t/contacts/partial/99").assertProblem(503, "breaker-open");
        assertThat(service.get("/t/via/partial/1").status()).isEqualTo(200);
    }

    @Test
    @Order(Integer.MAX_VALUE) // It leaves identity's breaker open.
    void aTokenThatBreaksIdentityIsRefusedAloneAndAnOutageStillTrips() {
        service.identity().fault(Fault.status(500));
        await().pollInterval(Duration.ofMillis(1)).until(() -> isPaused(withToken("poison")));
        service.identity().heal();
        service.identity().register("sound", "ada", "");
        assertThat(withToken("sound").status()).isEqualTo(200);

        service.identity().fault(Fault.status(500));
        await().until(() -> isPaused(withToken("new-" + System.nanoTime())));
    }

    @Test
    void aTrialRequestMakesAllOfItsCalls() {
        service.directory().fault(Fault.status(500));
        for (int id = 0; id < MINIMUM_CALLS; id++) {
            service.get("/t/contacts/recovering/" + id).assertProblem(502, "upstream-failed");
        }
        service.directory().fault(Fault.delay(Duration.ofMillis(500)));
        await().until(() -> isIn("recovering", "half_open"));

        assertThat(service.get("/t/fan-out").body()).isEqualTo("20");
        assertThat(isIn("recovering", "closed")).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"503, 503, upstream-throttled", "429, 503, upstream-throttled", "504, 502, upstream-failed"})
    void retryAfterIsObeyedAndPassedOn(int theirs, int ours, String cause) {
        service.directory().fault(Fault.retryAfter(theirs, "30"));

        Response reply = service.get("/t/via/throttling/7");

        assertThat(List.of(reply.status(), reply.json().path("cause").asString(), "" + reply.header("Retry-After")))
                .isEqualTo(List.of(ours, cause, "30"));
        assertThat(service.directory().calls()).isOne();
    }

    @Test
    void aHandlersOwnRetriesWaitTooWhileOtherRequestsGoOn() {
        service.directory().fault(Fault.retryAfter(503, "30"));
        for (int request = 1; request <= 2 * MINIMUM_CALLS; request++) {
            Response reply = service.get("/t/retrying");

            reply.assertProblem(503, "upstream-throttled");
            assertThat(Integer.parseInt(reply.header("Retry-After"))).isBetween(25, 30);
            assertThat(service.directory().calls()).isEqualTo(request);
        }
    }

    private static Response withToken(String token) {
        return service.get("/t/caller", "Authorization: Bearer " + token);
    }

    private static boolean isPaused(Response reply) {
        return reply.body().contains("breaker-open");
    }

    private static boolean isIn(String upstream, String state) {
        return service.metric("resilience4j.circuitbreaker.state", "name", upstream, "state", state) == 1;
    }
}
