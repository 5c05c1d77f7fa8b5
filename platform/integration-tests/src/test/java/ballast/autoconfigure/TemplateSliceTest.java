package ballast.autoconfigure;

import static org.springframework.security.test.web.reactive.server.SecurityMockServerConfigurers.mockOpaqueToken;
import static org.springframework.security.test.web.reactive.server.SecurityMockServerConfigurers.springSecurity;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.webflux.test.autoconfigure.WebFluxTest;
import org.springframework.context.ApplicationContext;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.test.web.reactive.server.WebTestClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** A slice of a fork needs no identity service, and still denies by default. */
@WebFluxTest
@ContextConfiguration(classes = TemplateSliceTest.Routes.class)
class TemplateSliceTest {

    @RestController
    static class Routes {
        @GetMapping("/ruled")
        @PreAuthorize("isAuthenticated()")
        Mono<String> ruled() {
            return Mono.just("allowed");
        }

        @GetMapping("/no-rule")
        String noRule() {
            return "never";
        }
    }

    @Test
    void accessIsAsInProduction(@Autowired ApplicationContext context) {
        WebTestClient stranger = WebTestClient.bindToApplicationContext(context)
                .apply(springSecurity())
                .build();
        WebTestClient known = stranger.mutateWith(mockOpaqueToken());

        stranger.get().uri("/ruled").exchange().expectStatus().isUnauthorized();
        known.get().uri("/ruled").exchange().expectBody(String.class).isEqualTo("allowed");
        known.get().uri("/no-rule").exchange().expectStatus().isForbidden();
    }
}
