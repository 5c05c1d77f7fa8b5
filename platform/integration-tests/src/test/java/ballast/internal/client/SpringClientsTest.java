package ballast.internal.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import ballast.UpstreamException;
import ballast.Upstreams;
import ballast.internal.client.Checkout.Person;
import ballast.testing.FixtureService;
import ballast.testing.Response;
import ballast.testing.stubs.Directory;
import ballast.testing.stubs.Fault;
import ballast.testing.stubs.Listener;
import ballast.testing.stubs.Reply;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.reactivestreams.Publisher;
import org.springframework.core.codec.DecodingException;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.client.WebClientRequestException;
import org.springframework.web.reactive.function.client.WebClientResponseException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class SpringClientsTest {
    @AutoClose
    static final Directory unlisted = Directory.start();

    @AutoClose
    static final Directory login = Directory.start();

    @AutoClose
    static final Directory payments = Directory.start();

    @RegisterExtension
    static final FixtureService service = new FixtureService(
            Checkout.class,
            "ballast.upstreams.directory.timeout=900ms",
            "ballast.upstreams.directory.retry-idempotent-writes=true",
            "ballast.upstreams.directory.breaker-minimum-calls=1000",
            "ballast.upstreams.payments.url=" + payments.url(),
            "ballast.upstreams.payments.client-registration=shop",
            "spring.http.clients.read-timeout=800ms",
            "spring.http.serviceclient.people.base-url=" + unlisted.url(),
            "spring.http.serviceclient.people.read-timeout=600ms",
            "spring.security.oauth2.client.registration.shop.authorization-grant-type=client_credentials",
            "spring.security.oauth2.client.registration.shop.client-id=shop",
            "spring.security.oauth2.client.registration.shop.client-secret=secret",
            "spring.security.oauth2.client.provider.shop.token-uri=" + login.url() + "/token");

    private final WebClient client = service.context().getBean("fromBoot", WebClient.class);

    /** A cold JVM can take longer than these time-outs. */
    @BeforeAll
    static void warmUp() {
        for (Directory stub : List.of(service.directory(), unlisted, login)) {
            await().until(() ->
                    service.get("/via/fromBoot?url=" + stub.url() + "/people/7").status() == 200);
        }
    }

    @BeforeEach
    void reset() {
        List.of(unlisted, login, payments).forEach(Directory::reset);
        login.fault(Fault.reply(
                Reply.json(200, "{\"access_token\":\"ours\",\"token_type\":\"Bearer\",\"expires_in\":300}")));
    }

    @ParameterizedTest
    @CsvSource({"fromBoot, 800", "withOwnConnector, 700", "created, 2000"})
    void aClientHasADeadlineAndContinuesTheTrace(String bean, int millis) {
        String trace = "0af7651916cd43dd8448eb211c80319c";
        String path = "/via/" + bean + "?url=" + unlisted.url() + "/people/7";
        await().until(() -> service.get(path).status() == 200);
        unlisted.fault(Fault.hang());

        Response reply = service.get(path, "traceparent: 00-" + trace + "-b7ad6b7169203331-00");

        assertThat(reply.assertProblem(504, "upstream-timeout")).contains(millis + " ms");
        assertThat(unlisted.lastHeaders().get("traceparent")).contains(trace);
        assertThat(unlisted.lastHeaders().contains("X-Own")).isEqualTo(bean.equals("withOwnConnector"));
    }

    @Test
    void aListedOriginHasItsEntrysSettingsAndIsMeasuredOnce() {
        service.directory().fault(Fault.hang());
        double before = service.metric("http.client.requests");

        Response reply = service.get("/via/fromBoot?url=" + service.directory().url() + "/people/7");

        assertThat(reply.assertProblem(504, "upstream-timeout")).contains("directory", "900 ms");
        assertThat(service.metric("http.client.requests", "client.name", "directory", "error", "upstream-timeout"))
                .isPositive();
        assertThat(service.metric("http.client.requests")
                        - before
                        - service.identity().calls())
                .isOne();
    }

    @Test
    void anImportedInterfaceHasItsGroupsTimeOut() {
        unlisted.fault(Fault.hang());

        UpstreamException failure =
                failureOf(service.bean(Checkout.People.class).find("7"));

        assertThat(failure).hasMessageContaining("600 ms");
        assertThat(failure.upstream()).isEqualTo("127.0.0.1:" + unlisted.port());
    }

    @Test
    void aDeadOriginsBreakerOpensAndSparesTheOthers() throws Exception {
        String dead = "http://127.0.0.1:" + Listener.freePort();

        await().pollInterval(Duration.ofMillis(1))
                .until(() -> failureOf(person(dead)).reason().equals("breaker-open"));

        assertThat(person(unlisted.url()).block()).isEqualTo(new Person("7"));
    }

    @Test
    void aBodyThatNobodyReadsIsReleased() {
        unlisted.fault(Fault.status(200, 500_000));

        client.get().uri(unlisted.url()).retrieve().toEntityFlux(String.class).block();

        await().until(() -> service.metric("http.client.requests", "error", "deadline") > 0);
    }

    @Test
    void aHandlerThatWaitsForItsOwnCallDoesNotHangItsLoop() {
        assertThat(service.get("/wait?url=" + unlisted.url() + "/people/7").body())
                .isEqualTo("{\"id\":\"7\"}");
    }

    @Test
    void repliesKeepTheirMeaning() {
        unlisted.fault(Fault.redirect("/people/8").first(1));
        assertThat(person(unlisted.url()).block()).isEqualTo(new Person("8"));

        unlisted.fault(Fault.reply(Reply.json(200, "")));
        assertThat(person(unlisted.url()).block()).isNull();

        unlisted.fault(Fault.reply(Reply.json(200, "{")));
        assertThatThrownBy(person(unlisted.url())::block).isInstanceOf(DecodingException.class);
        service.get("/via/fromBoot?url=" + unlisted.url()).assertProblem(502, "upstream-failed");
    }

    @Test
    void oneFallbackHandlesEveryFailureAndSpringsTypesStay() {
        Map<Fault, Class<?>> thrown = Map.of(
                Fault.reset(), WebClientRequestException.class,
                Fault.status(500), WebClientResponseException.InternalServerError.class,
                Fault.retryAfter(429, "1"), WebClientResponseException.TooManyRequests.class,
                Fault.drip(Duration.ofMillis(50)), WebClientResponseException.class);
        thrown.forEach((fault, type) -> {
            service.directory().fault(fault);
            Mono<Person> call = person(service.directory().url());

            assertThatThrownBy(call::block).isInstanceOf(type);
            assertThat(failureOf(call).upstream()).isEqualTo("directory");
            assertThat(failureOf(call).mayHaveBeenApplied()).isFalse();
        });

        service.directory().fault(Fault.status(404));
        assertThatThrownBy(() -> failureOf(person(service.directory().url())))
                .isInstanceOf(WebClientResponseException.NotFound.class);
    }

    @ParameterizedTest
    @CsvSource({"400, false", "429, false", "500, true", "504, true"})
    void aFailedWriteSaysWhetherItMayHaveBeenApplied(int status, boolean applied) {
        service.directory().fault(Fault.status(status));

        assertThat(failureOf(create(service.directory(), null, Mono.just("{}"))).mayHaveBeenApplied())
                .isEqualTo(applied);
    }

    @Test
    void aWriteWithAKeyIsRetriedWithTheSameBytes() {
        AtomicInteger versions = new AtomicInteger();
        service.directory().fault(Fault.reset().first(1));

        String created = create(
                        service.directory(),
                        "k1",
                        Mono.fromSupplier(() -> "{\"v\":" + versions.incrementAndGet() + "}"))
                .block();

        assertThat(created).contains("\"v\":1");
        assertThat(service.directory().calls()).isEqualTo(2);
        assertThat(service.directory().lastHeaders().getAll("Idempotency-Key")).containsExactly("k1");
    }

    @Test
    void noOtherWriteIsRetried() {
        List.of(service.directory(), unlisted).forEach(stub -> stub.fault(Fault.reset()));

        assertThat(failureOf(create(service.directory(), null, Mono.just("{}"))).mayHaveBeenApplied())
                .isTrue();
        failureOf(create(service.directory(), "streamed", Flux.just("{", "}")));
        failureOf(create(unlisted, "not allowed", Mono.just("{}")));

        assertThat(service.directory().calls()).isEqualTo(2);
        assertThat(unlisted.calls()).isOne();
    }

    @Test
    void oneTokenServesABurstUntilItIsRefusedAndGoesNowhereElse() {
        payments.fault(Fault.status(401));
        failureOf(person(payments.url()));
        int fetches = login.calls();
        payments.heal();

        Flux.range(0, 10).flatMap(_ -> person(payments.url())).blockLast();
        service.bean(Upstreams.class)
                .webClient("payments")
                .get()
                .uri("/people/7")
                .retrieve()
                .toBodilessEntity()
                .block();
        assertThat(payments.lastHeaders().get("Authorization")).isEqualTo("Bearer ours");
        service.bean(Checkout.People.class).findAsShop("7").block();
        assertThat(unlisted.lastHeaders().get("Authorization")).isEqualTo("Bearer ours");
        assertThat(login.calls()).isEqualTo(fetches + 1);

        service.bean(Upstreams.class)
                .webClient("payments")
                .get()
                .uri(unlisted.url() + "/people/7")
                .retrieve()
                .toBodilessEntity()
                .block();
        assertThat(unlisted.lastHeaders().get("Authorization")).isNull();
    }

    @Test
    void aRefusedClientIsA502() {
        payments.fault(Fault.status(401));
        failureOf(person(payments.url()));
        login.fault(Fault.reply(Reply.json(401, "{\"error\":\"invalid_client\"}")));

        service.get("/via/fromBoot?url=" + payments.url()).assertProblem(502, "upstream-failed");
        assertThat(payments.calls()).isOne();
    }

    private Mono<Person> person(String base) {
        return client.get().uri(base + "/people/7").retrieve().bodyToMono(Person.class);
    }

    private Mono<String> create(Directory upstream, String key, Publisher<String> body) {
        return client.post()
                .uri(upstream.url() + "/people")
                .header(key == null ? "No-Key" : "Idempotency-Key", "" + key)
                .body(body, String.class)
                .retrieve()
                .bodyToMono(String.class);
    }

    private static UpstreamException failureOf(Mono<?> call) {
        return call.then(Mono.<UpstreamException>empty())
                .onErrorResume(UpstreamException.fallback(Mono::just))
                .blockOptional()
                .orElseThrow();
    }
}
