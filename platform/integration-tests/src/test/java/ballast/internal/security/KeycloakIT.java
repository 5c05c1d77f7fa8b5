package ballast.internal.security;

import static ballast.internal.security.WhoAmI.JWT;
import static ballast.internal.security.WhoAmI.assertAccepted;
import static ballast.internal.security.WhoAmI.assertRefused;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ballast.testing.FixtureService;
import ballast.testing.stubs.Identity;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.RSAKey;
import java.net.URI;
import java.net.http.HttpRequest;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Tokens from a real Keycloak. Its name keeps it out of the normal suite: ops/test-keycloak runs it. */
class KeycloakIT {

    private static final String URL = requireNonNull(System.getenv("KEYCLOAK_URL"), "Run ops/test-keycloak.");
    private static final String ISSUER = URL + "/realms/ballast";
    private static final String TOKEN = ISSUER + "/protocol/openid-connect/token";
    private static final String SERVICE = "client_id=service&client_secret=" + Identity.CLIENT_SECRET;
    private static final String ADA = "&grant_type=password&username=ada&password=ada&scope=openid";
    private static final String SHORT_TTL = "ballast.security.token-ttl=1s";
    // A Keycloak that has just started is slow.
    private static final String PATIENCE = "ballast.upstreams.identity.timeout=4s";

    @Test
    void byIntrospection() throws Exception {
        try (FixtureService service = WhoAmI.with("IDENTITY_URL=" + TOKEN + "/introspect", SHORT_TTL, PATIENCE)
                .start()) {
            assertOnlyOurAccessTokensGetIn(service);
            assertRefused(service, accessToken("client_id=other"), "inactive");
            assertRefused(service, accessToken("client_id=unmapped"), "inactive");

            String revoked = accessToken(SERVICE);
            assertAccepted(service, revoked, "ada openid");
            OAuthClient.post(ISSUER + "/protocol/openid-connect/revoke", SERVICE + "&token=" + revoked);
            await().untilAsserted(() -> assertRefused(service, revoked, "inactive"));
        }
    }

    @Test
    void asJwts() throws Exception {
        try (FixtureService service = WhoAmI.with(
                        JWT + "issuer-uri=" + ISSUER, JWT + "audiences=service", SHORT_TTL, PATIENCE)
                .start()) {
            assertOnlyOurAccessTokensGetIn(service);
            assertRefused(service, accessToken("client_id=other"), "wrong-audience");
            assertRefused(service, accessToken("client_id=unmapped"), "wrong-audience");

            String old = accessToken(SERVICE);
            assertAccepted(service, old, "ada openid");
            deleteKeyOf(old);
            await().untilAsserted(() -> assertRefused(service, old, "bad-signature"));
            // Keycloak makes a new key when it has none.
            String next = accessToken(SERVICE);
            await().untilAsserted(() -> assertAccepted(service, next, "ada openid"));
        }
    }

    private static void assertOnlyOurAccessTokensGetIn(FixtureService service) throws Exception {
        JsonNode ada = OAuthClient.post(TOKEN, SERVICE + ADA);
        assertAccepted(service, ada.required("access_token").asString(), "ada openid");
        assertRefused(service, ada.required("id_token").asString(), "id-token");

        String typed = accessToken("client_id=rfc9068");
        assertThat(JWSObject.parse(typed).getHeader().getType()).hasToString("at+jwt");
        assertAccepted(service, typed, "ada openid");

        JsonNode bound = OAuthClient.post(TOKEN, SERVICE + ADA, "DPoP", proof());
        assertRefused(service, bound.required("access_token").asString(), "sender-constrained");

        JsonNode offline = OAuthClient.post(TOKEN, SERVICE + ADA + "+offline_access");
        for (JsonNode tokens : new JsonNode[] {ada, offline}) {
            WhoAmI.call(service, tokens.required("refresh_token").asString()).assertProblem(401, "unauthenticated");
        }
        for (String junk : new String[] {"junk", "a.b.c", "e30.e30.e30", "a.b.c.d.e", "%".repeat(15_000)}) {
            WhoAmI.call(service, junk).assertProblem(401, "unauthenticated");
        }
    }

    private static String accessToken(String client) throws Exception {
        return OAuthClient.post(TOKEN, client + ADA).required("access_token").asString();
    }

    /** RFC 9449, section 4.2. */
    private static String proof() throws Exception {
        RSAKey key = KeyServer.key("client");
        JWSHeader header = new JWSHeader.Builder(JWSAlgorithm.RS256)
                .type(new JOSEObjectType("dpop+jwt"))
                .jwk(key.toPublicJWK())
                .build();
        long now = Instant.now().getEpochSecond();
        JWSObject proof = new JWSObject(
                header, new Payload(Map.of("jti", "" + UUID.randomUUID(), "htm", "POST", "htu", TOKEN, "iat", now)));
        proof.sign(new RSASSASigner(key));
        return proof.serialize();
    }

    private static void deleteKeyOf(String token) throws Exception {
        String admin = OAuthClient.post(
                        URL + "/realms/master/protocol/openid-connect/token",
                        "client_id=admin-cli&grant_type=password&username=admin&password="
                                + System.getenv("KC_BOOTSTRAP_ADMIN_PASSWORD"))
                .required("access_token")
                .asString();
        String realm = URL + "/admin/realms/ballast";
        HttpRequest.Builder request = HttpRequest.newBuilder().header("Authorization", "Bearer " + admin);
        String id = JWSObject.parse(token).getHeader().getKeyID();
        String provider = JsonMapper.shared()
                .readTree(OAuthClient.send(request.uri(URI.create(realm + "/keys")))
                        .body())
                .required("keys")
                .valueStream()
                .filter(key -> key.path("kid").asString().equals(id))
                .findFirst()
                .orElseThrow()
                .required("providerId")
                .asString();
        OAuthClient.send(
                request.uri(URI.create(realm + "/components/" + provider)).DELETE());
    }
}
