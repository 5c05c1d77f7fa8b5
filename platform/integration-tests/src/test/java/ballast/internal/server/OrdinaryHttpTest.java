package ballast.internal.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import ballast.Upstreams;
import ballast.testing.FixtureService;
import ballast.testing.Response;
import ballast.testing.Wire;
import java.io.IOException;
import java.net.SocketException;
import java.nio.charset.Charset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/** What browsers, proxies and everyday clients send gets the answer that they expect. */
@Timeout(20)
class OrdinaryHttpTest {

    private static final List<String> STREAMS =
            List.of("application/x-ndjson", "text/event-stream", "application/json");

    @RegisterExtension
    static final FixtureService service = new FixtureService(
            Shop.class,
            "ballast.overload.shedding=false",
            "ballast.http.routes[0].path=/s/never",
            "ballast.http.routes[0].method=GET",
            "ballast.http.routes[0].deadline=300ms");

    @ParameterizedTest
    @CsvSource({
        "/rule/get, 200",
        "/s/get-denied, 403",
        "/no-rule, 403",
        "/nowhere, 404",
        "/method/allowed, 200",
        "/method/denied, 403",
        "/s/fn/plain, 200",
        "/s/fn/plain/, 200",
        "/s/fn/other, 410",
        "/s/conflict, 409",
        "/s/large, 200",
        "/s/file, 200",
        "/s/never, 504"
    })
    void headGetsWhatGetGives(String path, int status) throws IOException {
        try (Wire wire = service.connect()) {
            Response head = wire.send(Wire.head("HEAD " + path)).replyHead();
            // A body after the first reply would spoil the second.
            Response get = wire.send(Wire.head("GET " + path)).reply();
            assertThat(get.status()).isEqualTo(status);
            assertThat(head.status()).isEqualTo(status);
            assertThat(head.headers()).isEqualTo(get.headers());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "/rule/get, '', 401",
        "/rule/head-open, '', 200",
        "/rule/head-denied, Bearer demo, 403",
        "/s/own-head, Bearer demo, 204",
        "/s/fn/own-head, Bearer demo, 204",
        "/s/own-head-denied, Bearer demo, 403",
        "/rule/own-head, Bearer demo, 403",
        "/method/unguarded-head, Bearer demo, 403"
    })
    void rulesAndHandlersForHeadKeepTheirMeaning(String path, String authorization, int status) {
        assertThat(service.send("HEAD", path, null, "Authorization:" + authorization)
                        .status())
                .isEqualTo(status);
    }

    @Test
    void headOnAnEndlessStreamEnds() throws IOException {
        try (Wire wire = service.connect()) {
            for (String type : STREAMS) {
                Response head = wire.send(Wire.head("HEAD /s/stream/stalls", "Accept: " + type))
                        .replyHead();
                assertThat(head.status()).isEqualTo(200);
                assertThat(head.header("Content-Type")).startsWith(type);
                assertThat(head.header("Content-Length")).isNull();
            }
        }
        await().until(() -> service.metric("ballast.requests.active") == 0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Connection: close", "Connection: keep-alive", "Via: 1.0 proxy"})
    void overHttp10AStreamEndsByClosingAndFailsByReset(String header) throws IOException {
        for (String type : STREAMS) {
            try (Wire wire = http10("/s/stream/ends", header, "Accept: " + type)) {
                Response head = wire.replyHead();
                assertThat(head.header("Transfer-Encoding")).isNull();
                assertThat(head.header("Connection")).isEqualTo("close");
                assertThat(wire.rest()).doesNotContain("\r").containsPattern("last\"}]?\\s*$");
            }
            try (Wire wire = http10("/s/stream/fails", header, "Accept: " + type)) {
                assertThatThrownBy(wire::rest).isInstanceOf(SocketException.class);
            }
        }
        try (Wire wire = http10("/s/large", header)) {
            assertThat(wire.reply().body()).endsWith("last\"}");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"a|b", "{a}", "a[0]", "a^b", "`a`", "\"a\"", "<a>", "Zoë", "日本…à"})
    void unescapedCharactersMeanThemselves(String text) throws IOException {
        assertThat(get("/s/text/" + text + "?q=" + text).body()).isEqualTo(text + " " + text);
        assertThat(get("http://[::1]/s/text/" + text).body()).isEqualTo(text + " ");
    }

    @ParameterizedTest
    @CsvSource({"100%, 100%", "%zz%4, %zz%4", "5%%20|%41, 5% |A", "a\\b, a\\b"})
    void aQueryMayHoldAStrayPercentOrABackslash(String sent, String meant) throws IOException {
        assertThat(get("/s/text/a?q=" + sent).body()).isEqualTo("a " + meant);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gzip", "br", "identity, GZIP"})
    void aCompressedBodyIsRefusedByName(String encoding) {
        for (String path : List.of("/s/one", "/s/many", "/s/form", "/s/fn/echo")) {
            Response reply = service.send("POST", path, "{}", "Content-Encoding: " + encoding);
            assertThat(reply.assertProblem(415, "bad-request")).contains(encoding.replace("identity, ", ""));
            assertThat(reply.header("Accept-Encoding")).isEqualTo("identity");
        }
        assertThat(service.send("POST", "/s/one", "{}", "Content-Encoding: Identity")
                        .status())
                .isEqualTo(200);
    }

    @ParameterizedTest
    @CsvSource({
        "UTF-8, Zoë 😀",
        "ISO-8859-1, Zoë Ã©",
        "windows-1252, 5 €",
        "UTF-16, 'Zoë, 😀'",
        "UTF-16LE, Zoë 😀",
        "Shift_JIS, 日本表"
    })
    void aDeclaredCharsetIsHonouredOnEveryPath(String charset, String text) throws IOException {
        // Long enough to arrive in many pieces, which split characters.
        String name = text.repeat(20_000);
        byte[] body = ("{\"name\":\"" + name + "\"}\n").getBytes(Charset.forName(charset));
        for (String json : List.of("application/json", "application/x-ndjson")) {
            String type = json + "; charset=" + charset;
            for (String path : List.of("/s/one", "/s/many", "/s/fn/echo")) {
                assertThat(name.equals(
                                post(path, type, body).json().path("name").asString()))
                        .as("%s to %s", type, path)
                        .isTrue();
            }
            DisposableServer upstream = serving(type, body);
            try {
                assertThat(List.of(
                                fetch(upstream).bodyToMono(Shop.Item.class).block(),
                                fetch(upstream).bodyToFlux(Shop.Item.class).blockLast()))
                        .allMatch(item -> item.name().equals(name));
            } finally {
                upstream.disposeNow();
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "'; charset=klingon', 415, klingon",
        "'; charset=US-ASCII', 400, charset",
        "'; charset=UTF-8', 400, UTF-8",
        "'', 400, UTF-8"
    })
    void anUnknownOrFalseCharsetIsRefusedOnEveryPath(String parameter, int status, String named) throws IOException {
        byte[] body = "{\"name\":\"Zoë\"}".getBytes(ISO_8859_1);
        for (String path : List.of("/s/one", "/s/many", "/s/fn/echo")) {
            assertThat(post(path, "application/json" + parameter, body).assertProblem(status, "bad-request"))
                    .contains(named);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"; charset=klingon", "; charset=US-ASCII", "; charset=UTF-8", ""})
    void anUpstreamsFalseCharsetIsItsFailure(String parameter) {
        DisposableServer upstream = serving("application/json" + parameter, "{\"name\":\"Zoë\"}".getBytes(ISO_8859_1));
        try {
            assertThatThrownBy(fetch(upstream).bodyToMono(Shop.Item.class)::block)
                    .hasMessageContaining("directory");
            assertThatThrownBy(fetch(upstream).bodyToFlux(Shop.Item.class)::blockLast)
                    .hasMessageContaining("directory");
            // Outside a request, a body that no decoder took is released only when its call times out.
            await().until(() -> service.metric("resilience4j.bulkhead.available.concurrent.calls")
                    == service.metric("resilience4j.bulkhead.max.allowed.concurrent.calls"));
        } finally {
            upstream.disposeNow();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            age    | 45.0               | 45
            age    | 4.5e1              | 45
            age    | -0.0               | 0
            tiny   | 45.00              | 45
            small  | 450E-1             | 45
            big    | 9007199254740993.0 | 9007199254740993
            huge   | 1e20               | 100000000000000000000
            ints   | [1.0,2]            | [1,2]
            longs  | [1.0,2]            | [1,2]
            maybe  | 45.0               | 45
            atomic | 45.0               | 45
            real   | 45.0               | 45.0
            """)
    void aWholeNumberMayBeWrittenAsAFloat(String field, String sent, String meant) {
        for (String path : List.of("/s/numbers/one", "/s/numbers/many")) {
            assertThat(service.send("POST", path, "{\"%s\":%s}".formatted(field, sent))
                            .body())
                    .containsPattern("\\Q\"%s\":%s\\E[,}]".formatted(field, meant));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            age   | 36.7
            age   | 45.00000000000000000001
            age   | 3e9
            age   | 1e-999999999
            small | 4e4
            big   | 1e19
            huge  | 1e999999999
            huge  | 1e99999999999
            ints  | [1.0,2.5]
            maybe | 0.5
            """)
    void anyOtherFloatIsNoInteger(String field, String sent) {
        for (String path : List.of("/s/numbers/one", "/s/numbers/many")) {
            assertThat(service.send("POST", path, "{\"%s\":%s}".formatted(field, sent))
                            .assertProblem(400, "bad-request"))
                    .contains(field);
        }
    }

    @Test
    void aByteOrderMarkIsSkippedAndAnEmptyBodyIsNamed() {
        for (String path : List.of("/s/one", "/s/many", "/s/fn/echo")) {
            assertThat(service.send("POST", path, "\uFEFF{\"name\":\"a\"}\r\n").body())
                    .isEqualTo("{\"name\":\"a\"}");
        }
        for (String body : List.of("", "null")) {
            assertThat(service.send("POST", "/s/one", body).assertProblem(400, "bad-request"))
                    .contains("empty");
        }
    }

    private static DisposableServer serving(String type, byte[] body) {
        return HttpServer.create()
                .host("127.0.0.1")
                .handle((_, reply) -> reply.header("Content-Type", type).sendByteArray(Mono.just(body)))
                .bindNow();
    }

    private static WebClient.ResponseSpec fetch(DisposableServer upstream) {
        return service.bean(Upstreams.class)
                .webClient("directory")
                .mutate()
                .baseUrl("http://127.0.0.1:" + upstream.port())
                .build()
                .get()
                .retrieve();
    }

    private static Wire http10(String path, String... headers) throws IOException {
        return service.connect().send(Wire.head("GET " + path, headers).replace("HTTP/1.1", "HTTP/1.0"));
    }

    private static Response get(String target) throws IOException {
        try (Wire wire = service.connect()) {
            return wire.send(Wire.head("GET " + target).getBytes(UTF_8)).reply();
        }
    }

    private static Response post(String path, String type, byte[] body) throws IOException {
        try (Wire wire = service.connect()) {
            return wire.send(Wire.head("POST " + path, "Content-Type: " + type, "Content-Length: " + body.length))
                    .send(body)
                    .reply();
        }
    }
}
