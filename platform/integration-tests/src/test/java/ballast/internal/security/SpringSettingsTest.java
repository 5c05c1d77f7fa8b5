package ballast.internal.security;

import static ballast.internal.security.WhoAmI.JWT;
import static ballast.internal.security.WhoAmI.assertAccepted;
import static ballast.internal.security.WhoAmI.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ballast.testing.FixtureService;
import ballast.testing.stubs.Identity;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.jwk.RSAKey;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.security.oauth2.server.resource.autoconfigure.reactive.JwkSetUriReactiveJwtDecoderBuilderCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.security.authentication.DisabledException;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.oauth2.core.OAuth2TokenValidator;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.jwt.JwtClaimValidator;
import org.springframework.security.oauth2.jwt.JwtTimestampValidator;
import org.springframework.security.oauth2.jwt.NimbusReactiveJwtDecoder;
import org.springframework.security.oauth2.jwt.ReactiveJwtDecoder;
import org.springframework.security.oauth2.server.resource.introspection.ReactiveOpaqueTokenAuthenticationConverter;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;

/** Spring's settings and a team's beans keep their meaning. */
class SpringSettingsTest {

    private static final RSAKey KEY = KeyServer.key("a");

    @AutoClose
    private final KeyServer issuer = new KeyServer();

    @Import(WhoAmI.class)
    static class OwnValidators {
        @Bean
        OAuth2TokenValidator<Jwt> tenant() {
            return new JwtClaimValidator<>("tenant", "acme"::equals);
        }

        @Bean
        JwtTimestampValidator wideSkew() {
            return new JwtTimestampValidator(Duration.ofDays(36_500));
        }

        @Bean
        JwkSetUriReactiveJwtDecoderBuilderCustomizer ownClient() {
            return decoder -> decoder.webClient(WebClient.create());
        }
    }

    @Test
    void claimNamesValidatorsAndCustomizers() {
        issuer.publish(KEY);
        try (FixtureService service = new FixtureService(
                        OwnValidators.class,
                        JWT + "issuer-uri=" + issuer.issuer(),
                        "ballast.security.audiences=us",
                        JWT + "principal-claim-name=email",
                        JWT + "authorities-claim-name=roles",
                        JWT + "authority-prefix=ROLE_")
                .start()) {
            var ada = Map.of("aud", "us", "sub", "u1", "tenant", "acme", "email", "ada@", "roles", List.of("boss"));
            assertAccepted(service, issuer.sign(KEY, null, ada), "ada@ ROLE_boss");
            var early = Map.of("aud", "us", "sub", "u2", "tenant", "acme", "nbf", 4_000_000_000L);
            assertAccepted(service, issuer.sign(KEY, null, early), "u2");
            assertRefused(service, issuer.sign(KEY, null, Map.of("aud", "us", "sub", "u1")), "invalid-claims");
            assertThat(service.metric("http.client.requests")).isZero();
        }
    }

    @Import(WhoAmI.class)
    static class OwnDecoder {
        @Bean
        ReactiveJwtDecoder decoder() throws JOSEException {
            return NimbusReactiveJwtDecoder.withPublicKey(KEY.toRSAPublicKey()).build();
        }
    }

    @Test
    void aDecoderIsUsedAndTheRuleStillApplies() {
        try (FixtureService service = new FixtureService(
                        OwnDecoder.class, JWT + "issuer-uri=" + issuer.issuer(), JWT + "audiences=service")
                .start()) {
            assertAccepted(service, issuer.token(KEY), "ada read");
            assertRefused(service, issuer.sign(KEY, null, Map.of("aud", "service", "typ", "ID")), "id-token");
            assertRefused(service, issuer.sign(KEY, null, Map.of("aud", "them", "sub", "u1")), "wrong-audience");
            assertThat(issuer.keyFetches()).isZero();
        }
    }

    @Import(WhoAmI.class)
    static class OwnConverter {
        @Bean
        ReactiveOpaqueTokenAuthenticationConverter converter() {
            return (_, principal) -> principal.getName().equals("demo")
                    ? Mono.just(new TestingAuthenticationToken("converted", "", "boss"))
                    : Mono.error(new DisabledException("disabled"));
        }
    }

    @Test
    void introspectionSettingsAndConverter() {
        String opaque = "spring.security.oauth2.resourceserver.opaquetoken.";
        try (Identity identity = Identity.start();
                FixtureService service = new FixtureService(
                                OwnConverter.class,
                                opaque + "introspection-uri=" + identity.url(),
                                opaque + "client-id=" + Identity.CLIENT_ID,
                                opaque + "client-secret=" + Identity.CLIENT_SECRET)
                        .start()) {
            identity.register("disabled", "ada", "");
            assertAccepted(service, "demo", "converted boss");
            assertRefused(service, "disabled", "invalid-claims");
            assertThat(service.identity().calls()).isZero();
        }
    }

    @Test
    void twoDifferentListsOfAudiencesStopStartUp() {
        assertThatThrownBy(() -> WhoAmI.with(
                                JWT + "issuer-uri=" + issuer.issuer(),
                                JWT + "audiences=a",
                                "ballast.security.audiences=b")
                        .start())
                .rootCause()
                .hasMessageContaining("audiences differ");
    }
}
