package ballast.internal.security;

import static ballast.internal.security.WhoAmI.assertAccepted;
import static ballast.internal.security.WhoAmI.assertRefused;
import static ballast.internal.security.WhoAmI.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ballast.testing.FixtureService;
import ballast.testing.Wire;
import ballast.testing.stubs.Fault;
import ballast.testing.stubs.Reply;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

class IntrospectionTest {

    @RegisterExtension
    static final FixtureService service =
            WhoAmI.with("spring.application.name=shop", "ballast.upstreams.identity.breaker-minimum-calls=1000");

    static Stream<Named<TokenShape>> shapes() throws IOException {
        return TokenShape.checkedBy("introspection");
    }

    @ParameterizedTest
    @MethodSource("shapes")
    void onlyAccessTokensForThisServiceGetIn(TokenShape shape) {
        shape.assertAnswer(service, active(service, shape.claims()));
    }

    @Test
    void theIssuersClockMayRunAhead() {
        long soon = Instant.now().plusSeconds(20).getEpochSecond();
        assertAccepted(service, active(service, Map.of("sub", "ada", "nbf", soon, "iat", soon)), "ada");
    }

    @Test
    void tokensThatNameNobodyNeverShareAName() {
        String first = call(service, active(service, Map.of("scope", "read"))).body();
        String second = call(service, active(service, Map.of("scope", "read"))).body();
        assertThat(first).matches("token:\\S+ read").isNotEqualTo(second);
    }

    @Test
    void anInactiveTokenIsCountedEachTime() {
        assertRefused(service, "unknown", "inactive");
        assertRefused(service, "unknown", "inactive");
    }

    @Test
    void aTokenThatIsNotTextIsRefusedWithNoCall() throws IOException {
        try (Wire wire = service.connect()) {
            wire.send("GET /who HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer té\tken\r\n\r\n")
                    .reply()
                    .assertProblem(401, "unauthenticated");
        }
        assertThat(service.identity().calls()).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {400, 403, 413})
    void aClientErrorIsTheCallersOnlyIfOtherTokensGetAVerdict(int status) {
        String huge = "%".repeat(5000) + status;
        service.identity()
                .fault(Fault.status(status)
                        .when(request -> request.requestHeaders().getInt("Content-Length") > 4096));
        double failures = service.metric("http.client.requests", "client.name", "identity", "error", "upstream-failed");
        assertRefused(service, huge, "malformed");
        assertThat(service.metric("http.client.requests", "client.name", "identity", "error", "upstream-failed"))
                .isEqualTo(failures);

        service.identity().fault(Fault.status(status));
        call(service, "new" + status).assertProblem(502, "upstream-failed");
    }

    @Test
    void aBareVerdictIsEnough() {
        service.identity().fault(Fault.reply(Reply.json(200, "{\"active\":true}")));

        assertThat(call(service, "bare").status()).isEqualTo(200);
    }

    @Test
    void anErrorThatNamesTheTokenIsARefusal() {
        service.identity().fault(Fault.reply(Reply.json(400, "{\"error\":\"invalid_token\"}")));
        assertRefused(service, "blamed", "inactive");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{\"active\":null}", "{\"active\":\"maybe\"}", "{\"missing\":\"active\"}", "[\"active\"]"})
    void aReplyWithNoVerdictIsAnOutage(String reply) {
        service.identity().fault(Fault.reply(Reply.json(200, reply)));
        call(service, "" + UUID.randomUUID()).assertProblem(502, "upstream-failed");
    }

    @Test
    void aTokenInUseIsRefreshedInTheBackgroundForTheConfiguredAudience() {
        try (FixtureService other = WhoAmI.with("ballast.security.token-ttl=6s", "ballast.security.audiences=a, b")
                .start()) {
            String token = active(other, Map.of("sub", "ada", "aud", "b"));
            assertAccepted(other, token, "ada");
            assertAccepted(other, token, "ada");
            await().until(() -> other.identity().calls() > 1);

            assertRefused(other, active(other, Map.of("sub", "ada", "aud", "service")), "wrong-audience");
        }
    }

    /** A new token. The identity service gives these claims for it, and for any other. */
    private static String active(FixtureService service, Map<String, Object> claims) {
        Map<String, Object> reply = new HashMap<>(
                Map.of("active", true, "exp", Instant.now().plusSeconds(600).getEpochSecond()));
        reply.putAll(claims);
        service.identity().fault(Fault.reply(Reply.json(200, JsonMapper.shared().writeValueAsString(reply))));
        return UUID.randomUUID().toString();
    }
}
