package ballast.internal.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;
import static org.awaitility.Awaitility.await;

import ballast.testing.FixtureService;
import ballast.testing.Response;
import ballast.testing.Wire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each path's CORS is set up in another of Spring's ways. */
class ErrorCorsTest {

    private static final int IN_FLIGHT = 4;
    private static final String JSON = "Content-Type: application/json";

    @RegisterExtension
    static final FixtureService service = new FixtureService(
            Shop.class,
            "ballast.overload.shedding=false",
            "ballast.http.deadline=50s",
            "ballast.http.max-in-flight=" + IN_FLIGHT);

    @ParameterizedTest
    @ValueSource(strings = {"/bean", "/configurer", "/annotation"})
    void everyErrorCanBeReadByAnAllowedOriginAlone(String base) {
        String post = "POST " + base + "/echo";
        String get = "GET " + base + "/never";
        assertSoftly(softly -> {
            check(softly, 400, Wire.head(post, JSON, "Content-Length: 1") + "{");
            check(softly, 400, Wire.head(post, JSON, "Transfer-Encoding: chunked") + "zz\r\n");
            check(softly, 400, Wire.head(get, "X-Request-Timeout-Ms: soon"));
            check(softly, 400, Wire.head(get + ";a=b"));
            check(softly, 401, Wire.head(get).replace("Bearer demo", "Bearer junk"));
            check(softly, 401, Wire.head(get + "/").replace("Authorization", "Other"));
            check(softly, 405, Wire.head("GET " + base + "/echo"));
            check(softly, 406, Wire.head(post, JSON, "Accept: image/png", "Content-Length: 2") + "{}");
            check(softly, 413, Wire.head(post, JSON, "Content-Length: 2000000"));
            check(softly, 414, Wire.head(get + "?" + "a".repeat(20_000)));
            check(softly, 415, Wire.head(post, "Content-Type: text/plain", "Content-Length: 1") + "a");
            check(softly, 415, Wire.head(post, JSON, "Content-Encoding: gzip", "Content-Length: 1") + "a");
            check(softly, 431, Wire.head(get, "A: " + "a".repeat(20_000)));
            check(softly, 431, Wire.head(get, "A: " + "a".repeat(70_000)));
            check(softly, 504, Wire.head(get, "X-Request-Timeout-Ms: 0"));
            if (!base.equals("/annotation")) {
                check(softly, 404, Wire.head("GET " + base + "/nowhere"));
            }
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"/bean", "/configurer", "/annotation"})
    void soCanARefusalForOverload(String base) throws IOException {
        await().until(() -> service.metric("ballast.requests.active") == 0);
        List<Wire> waiting = new ArrayList<>();
        try {
            for (int i = 0; i < IN_FLIGHT; i++) {
                waiting.add(service.connect().send(Wire.head("GET /s/never")));
            }
            await().until(() -> service.metric("ballast.requests.active") == IN_FLIGHT);
            assertSoftly(softly -> check(softly, 503, Wire.head("GET " + base + "/never")));
            assertThat(from(Shop.ORIGIN, Wire.head("GET /s/item")).headers())
                    .doesNotContainKey("access-control-allow-origin");
        } finally {
            for (Wire wire : waiting) {
                wire.close();
            }
        }
        await().until(() -> service.metric("ballast.requests.active") == 0);
    }

    private static void check(SoftAssertions softly, int status, String request) {
        String what = status + " for " + request.substring(0, 30);
        Response allowed = from(Shop.ORIGIN, request);
        softly.assertThat(allowed.status()).as(what).isEqualTo(status);
        softly.assertThat(allowed.headers())
                .as(what)
                .containsEntry("access-control-allow-origin", List.of(Shop.ORIGIN))
                .containsEntry("access-control-allow-credentials", List.of("true"));
        softly.assertThat(from("https://other.example", request).headers())
                .as(what)
                .doesNotContainKey("access-control-allow-origin");
    }

    @Test
    void anOriginWithAnImpossiblePortIsTheCallersMistake() {
        assertThat(from("http://test:99999999999", Wire.head("GET /bean/item")).status())
                .isIn(400, 403);
    }

    private static Response from(String origin, String request) {
        try (Wire wire = service.connect()) {
            return wire.send(request.replace("Host: test", "Host: test\r\nOrigin: " + origin))
                    .reply();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
