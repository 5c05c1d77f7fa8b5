package ballast.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ballast.Cache;
import ballast.testing.stubs.Fault;
import ballast.testing.stubs.Identity;
import ballast.testing.stubs.RoutesFile;
import ballast.testing.stubs.Stubs;
import java.io.IOException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class GuideTest {
    private static final ClassLoader USUAL = Thread.currentThread().getContextClassLoader();
    private static TestService service;

    @BeforeAll
    static void startTheSnippets() throws Exception {
        ClassLoader guide = Snippets.compile();
        Thread.currentThread().setContextClassLoader(guide);
        service = new TestService(guide.loadClass("guide.App"), "spring.config.name=guide", "LOGIN_SECRET=s") {
            @Override
            protected Stubs startStubs(Identity identity) {
                return Stubs.start(RoutesFile.load(Snippets.FOLDER.resolve("routes.yml")), identity);
            }
        }.start();
    }

    @AfterAll
    static void stop() {
        Thread.currentThread().setContextClassLoader(USUAL);
        service.close();
    }

    @Test
    void theFirstRouteIsPlainSpringAndCarriesOneTokenOfOurOwn() throws IOException {
        assertThat(Snippets.blocks("java").get(0)).doesNotContain("Upstreams", "Cache");
        await().until(() -> service.get("/v1/products/7").status() == 200);
        int fetches = service.upstream("login").calls();

        assertThat(service.get("/v1/products/7").body()).isEqualTo("{\"id\":\"7\",\"name\":\"Anchor\"}");

        assertThat(service.upstream("catalog").lastHeaders().get("Authorization"))
                .isEqualTo("Bearer ours");
        assertThat(service.upstream("login").calls()).isEqualTo(fetches);
    }

    @Test
    void aPublicRouteBlocksSafelyAndAllowsOneOrigin() {
        Response terms = service.get("/v1/terms", "Authorization:", "Origin: https://shop.example");

        assertThat(terms.status()).isEqualTo(200);
        assertThat(terms.header("Access-Control-Allow-Origin")).isEqualTo("https://shop.example");
        assertThat(service.get("/v1/terms", "Origin: https://other.example").status())
                .isEqualTo(403);
    }

    @Test
    void aPriceIsKeptUnderItsTenantAndHasAFallback() {
        await().until(() -> service.get("/v1/prices/7").body().equals("{\"cents\":1250}")
                && service.redis().cli("KEYS", "*").contains(":prices:v1:acme:7"));
        service.upstream("catalog").fault(Fault.status(500).first(1));
        assertThat(service.get("/v1/prices/8").body()).isEqualTo("{\"cents\":9900}");

        service.identity().register("nobody", "nobody", "products:read");
        service.get("/v1/prices/7", "Authorization: Bearer nobody").assertProblem(403, "forbidden");
        assertThat(Cache.key("a:b", "c")).isNotEqualTo(Cache.key("a", "b:c"));
    }

    @Test
    void eventsFlow() throws IOException {
        try (Wire wire = service.connect().send(Wire.head("GET /v1/ticks"))) {
            assertThat(wire.readUntil("data:")).contains("200 OK", "text/event-stream");
        }
    }
}
