package ballast.internal.security;

import static org.assertj.core.api.Assertions.assertThat;

import ballast.testing.FixtureService;
import ballast.testing.Response;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.GrantedAuthority;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** An application that answers with the caller's name and scopes, such as "ada read write". */
@SpringBootConfiguration
@EnableAutoConfiguration
@Import(WhoAmI.Route.class)
class WhoAmI {

    static final String JWT = "spring.security.oauth2.resourceserver.jwt.";

    static FixtureService with(String... settings) {
        return new FixtureService(WhoAmI.class, settings);
    }

    static Response call(FixtureService service, String token) {
        return service.get("/who", "Authorization: Bearer " + token);
    }

    static void assertAccepted(FixtureService service, String token, String caller) {
        assertThat(call(service, token).body()).isEqualTo(caller);
    }

    static void assertRefused(FixtureService service, String token, String reason) {
        double before = service.metric("ballast.tokens.refused", "reason", reason);
        call(service, token).assertProblem(401, "unauthenticated");
        assertThat(service.metric("ballast.tokens.refused", "reason", reason))
                .as("refusals as %s", reason)
                .isEqualTo(before + 1);
    }

    @Bean
    Customizer<ServerHttpSecurity.AuthorizeExchangeSpec> access() {
        return rules -> rules.pathMatchers("/who").authenticated();
    }

    @RestController
    static class Route {
        @GetMapping("/who")
        String who(Authentication caller) {
            Stream<String> scopes = caller.getAuthorities().stream()
                    .map(GrantedAuthority::getAuthority)
                    .filter(authority -> !authority.startsWith("FACTOR_"))
                    .map(authority -> authority.replace("SCOPE_", ""))
                    .sorted();
            return Stream.concat(Stream.of(caller.getName()), scopes).collect(Collectors.joining(" "));
        }
    }
}
