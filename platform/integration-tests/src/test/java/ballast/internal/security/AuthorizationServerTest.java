package ballast.internal.security;

import static ballast.internal.security.WhoAmI.JWT;
import static ballast.internal.security.WhoAmI.assertAccepted;
import static ballast.internal.security.WhoAmI.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import ballast.testing.FixtureService;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.WebApplicationType;
import tools.jackson.databind.JsonNode;

/** Tokens from a real Spring Authorization Server. */
class AuthorizationServerTest {

    @AutoClose
    private static AuthorizationServer server;

    @BeforeAll
    static void start(@TempDir Path directory) throws Exception {
        server = new AuthorizationServer(directory);
    }

    @Test
    void byIntrospection() throws Exception {
        try (FixtureService service = WhoAmI.with("IDENTITY_URL=" + server.url() + "/oauth2/introspect")
                .start()) {
            assertOnlyOurAccessTokensGetIn(service, "not-access-token");

            String revoked = server.signIn().required("access_token").asString();
            server.post("service", "revoke", "token=" + revoked);
            assertRefused(service, revoked, "inactive");
        }
    }

    @Test
    void asJwts() throws Exception {
        try (FixtureService service = WhoAmI.with(JWT + "issuer-uri=" + server.url(), JWT + "audiences=service")
                .start()) {
            assertOnlyOurAccessTokensGetIn(service, "malformed");
        }
    }

    @Test
    void itsLibrariesLeaveApplicationsReactive() {
        assertThat(WebApplicationType.deduce()).isEqualTo(WebApplicationType.REACTIVE);
    }

    private static void assertOnlyOurAccessTokensGetIn(FixtureService service, String opaqueReason) throws Exception {
        JsonNode ada = server.signIn();
        assertAccepted(service, ada.required("access_token").asString(), "ada openid read");
        assertAccepted(service, clientToken("service"), "service");
        assertRefused(service, ada.required("id_token").asString(), "id-token");
        assertRefused(service, ada.required("refresh_token").asString(), opaqueReason);
        assertRefused(service, server.authorize(), opaqueReason);
        assertRefused(service, clientToken("other"), "wrong-audience");
    }

    private static String clientToken(String client) throws Exception {
        return server.post(client, "token", "grant_type=client_credentials")
                .required("access_token")
                .asString();
    }
}
