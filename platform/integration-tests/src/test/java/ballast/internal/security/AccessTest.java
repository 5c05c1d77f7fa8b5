package ballast.internal.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ballast.testing.Fixture;
import ballast.testing.FixtureService;
import ballast.testing.Response;
import ballast.testing.stubs.Fault;
import ballast.testing.stubs.Reply;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.web.method.HandlerMethod;
import reactor.core.publisher.Mono;

class AccessTest {

    private static final String ANONYMOUS = "Authorization:";

    @RegisterExtension
    static final FixtureService service = Fixture.with("ballast.upstreams.identity.breaker-minimum-calls=1000");

    @ParameterizedTest
    @ValueSource(strings = {"/t/caller", "/no-rule", "/unmapped", "/annotated", "/actuator/prometheus"})
    void aStrangerGetsA401OutsidePublicRoutes(String path) {
        Response anonymous = service.get(path, ANONYMOUS);
        anonymous.assertProblem(401, "unauthenticated");
        assertThat(anonymous.header("WWW-Authenticate")).startsWith("Bearer");
        service.get(path, "Authorization: Bearer unknown").assertProblem(401, "unauthenticated");
        assertThat(service.get("/public", ANONYMOUS).status()).isEqualTo(200);
    }

    @Test
    void repliesTellBrowsersAndCachesToKeepOff() {
        for (String path : List.of("/public", "/no-rule")) {
            Response reply = service.get(path, "X-Forwarded-For: 192.0.2.1", "X-Forwarded-Proto: https");
            assertThat(Stream.of("Cache-Control", "X-Content-Type-Options", "X-Frame-Options", "Referrer-Policy")
                            .map(reply::header))
                    .containsExactly("no-store", "nosniff", "DENY", "no-referrer");
            assertThat(reply.header("Strict-Transport-Security")).startsWith("max-age=");
        }
    }

    @Test
    void aPreflightNeedsNoTokenAndFollowsTheCorsRules() {
        for (String origin : List.of("app", "other")) {
            Response reply = service.send(
                    "OPTIONS",
                    "/t/cors",
                    null,
                    ANONYMOUS,
                    "Origin: https://" + origin + ".example",
                    "Access-Control-Request-Method: GET");
            assertThat(reply.status()).isEqualTo(origin.equals("app") ? 200 : 403);
        }
    }

    static class Unguardable {
        @PreAuthorize("denyAll()")
        public final Mono<String> isFinal() {
            return Mono.empty();
        }

        @PreAuthorize("denyAll()")
        public String isNotReactive() {
            return "";
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"isFinal", "isNotReactive"})
    void aRuleThatSpringCannotEnforceIsRefused(String method) {
        assertThatThrownBy(() -> DenyByDefault.requireEnforceable(new HandlerMethod(new Unguardable(), method)))
                .hasMessageContaining(method);
    }

    @Test
    void aKnownCallerIsDeniedByDefault() {
        service.get("/no-rule").assertProblem(403, "forbidden");
        service.get("/unmapped").assertProblem(404, "not-found");
        service.get("/actuator/prometheus").assertProblem(404, "not-found");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/scoped", "/scoped/", "/annotated"})
    void aScopeIsEnforced(String path) {
        service.identity().register("reader", "reader", "people:read");
        service.get(path, "Authorization: Bearer reader").assertProblem(403, "forbidden");
        assertThat(service.get(path).status()).isEqualTo(200);
    }

    @Test
    void aTokenIsCheckedOnceAndStaysText() {
        String token = "a+b/c=&token=demo";
        service.identity().register(token, "odd", "");
        for (int call = 0; call < 3; call++) {
            assertThat(service.get("/t/caller", "Authorization: Bearer " + token)
                            .json()
                            .path("name")
                            .asString())
                    .isEqualTo("odd");
        }
        assertThat(service.identity().calls()).isOne();
    }

    @Test
    void anExpiredTokenIsRefusedEvenIfCalledActive() {
        service.identity().register("old", "old", "", Instant.now().minusSeconds(1));
        service.get("/t/caller", "Authorization: Bearer old").assertProblem(401, "unauthenticated");
    }

    @Test
    void anIdentityOutageIsNeverA401AndLetsNobodyIn() {
        service.identity().register("new", "new", "");
        for (Fault fault : List.of(
                Fault.status(500),
                Fault.status(401),
                Fault.status(404),
                Fault.status(200),
                Fault.html(),
                Fault.reply(Reply.json(200, "{}")),
                Fault.reset())) {
            service.identity().fault(fault);
            service.get("/t/caller", "Authorization: Bearer new").assertProblem(502, "upstream-failed");
        }
        service.identity().fault(Fault.status(429));
        service.get("/t/caller", "Authorization: Bearer new").assertProblem(503, "upstream-throttled");
        service.identity().fault(Fault.hang());
        service.get("/t/caller", "Authorization: Bearer new").assertProblem(504, "upstream-timeout");
        service.identity().heal();
        assertThat(service.get("/t/caller", "Authorization: Bearer new").status())
                .isEqualTo(200);
    }
}
