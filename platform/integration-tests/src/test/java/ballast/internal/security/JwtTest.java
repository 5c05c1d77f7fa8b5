package ballast.internal.security;

import static ballast.internal.security.WhoAmI.JWT;
import static ballast.internal.security.WhoAmI.assertAccepted;
import static ballast.internal.security.WhoAmI.assertRefused;
import static ballast.internal.security.WhoAmI.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import ballast.testing.FixtureService;
import ballast.testing.stubs.Fault;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.util.Base64URL;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class JwtTest {

    private static final RSAKey KEY = KeyServer.key("a");

    @AutoClose
    private static final KeyServer issuer = new KeyServer();

    @RegisterExtension
    static final FixtureService service = WhoAmI.with(
            JWT + "issuer-uri=" + issuer.issuer(), JWT + "jwk-set-uri=" + issuer.keysUrl(), JWT + "audiences=service");

    @BeforeAll
    static void publishKey() {
        issuer.publish(KEY);
    }

    static Stream<Named<TokenShape>> shapes() throws IOException {
        return TokenShape.checkedBy("jwt");
    }

    @ParameterizedTest
    @MethodSource("shapes")
    void onlyAccessTokensForThisServiceGetIn(TokenShape shape) {
        shape.assertAnswer(service, issuer.sign(KEY, shape.header(), shape.claims()));
        assertThat(service.identity().calls()).isZero();
    }

    @Test
    void aStrangersSignatureIsRefused() {
        assertRefused(service, issuer.token(KeyServer.key("a")), "bad-signature");
        assertRefused(service, issuer.token(KeyServer.key("unknown")), "bad-signature");
    }

    @Test
    void whatIsNotASignedJwtIsRefused() {
        String encrypted = Base64URL.encode("{\"alg\":\"RSA-OAEP\",\"enc\":\"A256GCM\"}") + ".AAAA.AAAA.AAAA.AAAA";
        for (String token : List.of(encrypted, Base64URL.encode("{\"alg\":\"none\"}") + ".e30.", "demo", "..")) {
            assertRefused(service, token, "malformed");
        }
    }

    @Test
    void noJunkGivesAnythingButA401() {
        List<String> algorithms = List.of("RS256", "RS256", "RS256", "HS256", "ES256", "EdDSA", "dir", "none", "");
        List<String> names = List.of("kid", "typ", "crit", "b64", "jwk", "x5c", "x5t#S256", "enc", "zip", "cty");
        List<String> values = List.of("null", "1", "false", "\"\"", "\"a\"", "[]", "[null]", "[\"b64\"]", "{}");
        List<String> tails = List.of(".e30.AAAA", ".e30.AAAA", "..AAAA", ".AAAA.A", ".e30.", ".A.A.A.A", "....");
        Random random = new Random(1);
        for (int round = 0; round < 300; round++) {
            String header = "{\"alg\":\"%s\",\"%s\":%s}"
                    .formatted(pick(algorithms, random), pick(names, random), pick(values, random));
            String token = Base64URL.encode(header) + pick(tails, random);
            assertThat(call(service, token).status()).as(header + " " + token).isEqualTo(401);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void keysAreFollowedThroughRotationOutageAndWithdrawal(boolean byDiscovery) {
        RSAKey next = KeyServer.key("b");
        try (KeyServer keys = new KeyServer();
                FixtureService other = WhoAmI.with(
                                JWT + "issuer-uri=" + keys.issuer(),
                                JWT + "jwk-set-uri=" + (byDiscovery ? "" : keys.keysUrl()),
                                JWT + "audiences=service",
                                "ballast.security.token-ttl=200ms")
                        .start()) {
            keys.fail(Fault.status(500));
            call(other, keys.token(KEY)).assertProblem(502, "upstream-failed");
            keys.publish(KEY);
            assertAccepted(other, keys.token(KEY), "ada read");

            keys.publish(next);
            await().untilAsserted(() -> assertRefused(other, keys.token(KEY), "bad-signature"));
            assertAccepted(other, keys.token(next), "ada read");

            keys.fail(Fault.status(500));
            await().during(Duration.ofMillis(600))
                    .untilAsserted(() -> assertAccepted(other, keys.token(next), "ada read"));

            keys.publish();
            await().untilAsserted(() -> assertRefused(other, keys.token(next), "bad-signature"));
        }
    }

    @Test
    void aTokenThatNamesNobodyGetsANameOfItsOwn() {
        String token = issuer.sign(KEY, null, Map.of("aud", "service", "scope", "read"));
        assertThat(call(service, token).body()).matches("token:\\S+ read");
    }

    @Test
    void anAudienceIsRequired() {
        assertThatThrownBy(
                        () -> WhoAmI.with(JWT + "issuer-uri=${DIRECTORY_URL}").start())
                .rootCause()
                .hasMessageContaining("audiences is not set");
    }

    private static String pick(List<String> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
