package ballast.internal.client;

import static ballast.internal.client.RawUpstream.ok;
import static ballast.internal.client.RawUpstream.write;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ballast.Upstreams;
import ballast.internal.core.Problems;
import ballast.testing.Fixture;
import ballast.testing.FixtureService;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What an upstream may put on the wire. Whatever it is, a caller gets its own answer or an error. */
class UpstreamWireTest {
    private static final String EARLY_HINTS = "HTTP/1.1 103 Early Hints\r\nLink: </a.css>; rel=preload\r\n\r\n";
    private static final List<String> INTERIM = List.of(
            EARLY_HINTS,
            "HTTP/1.1 100 Continue\r\n\r\n",
            "HTTP/1.1 100\r\n\r\n",
            "HTTP/1.1 102 Processing\r\n\r\n",
            "HTTP/1.1 199 New\r\n\r\n");

    @AutoClose
    static final RawUpstream raw = new RawUpstream();

    @RegisterExtension
    static final FixtureService service = Fixture.with(
            "ballast.upstreams.raw.url=" + raw.url(),
            "ballast.upstreams.raw.retries=0",
            "ballast.upstreams.raw.timeout=30s",
            "ballast.upstreams.raw.connect-timeout=10s",
            "ballast.upstreams.raw.max-reply=1MB",
            "ballast.upstreams.raw.breaker-minimum-calls=100000",
            "ballast.http.deadline=40s");

    @AfterEach
    void nothingIsStillHeld() {
        await().until(() -> service.metric("reactor.netty.connection.provider.active.connections") == 0
                && service.metric("resilience4j.bulkhead.available.concurrent.calls")
                        == service.metric("resilience4j.bulkhead.max.allowed.concurrent.calls"));
    }

    @Test
    void earlyHintsAreSkippedAndTheConnectionIsKept() {
        raw.follow((path, socket) -> {
            write(socket, EARLY_HINTS);
            Thread.sleep(50);
            write(socket, ok("", item(path)));
        });
        int before = raw.connections();

        for (int id = 0; id < 10; id++) {
            assertThat(service.get("/t/via/raw/" + id).json().path("id").asString())
                    .isEqualTo("/people/" + id);
        }
        assertThat(raw.connections() - before).isLessThan(10);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void everyCallerGetsItsOwnAnswerOrAnError(long seed) {
        raw.follow((path, socket) -> {
            Random random = new Random(Long.parseLong(path.substring(path.lastIndexOf('/') + 1)));
            boolean breaks = path.startsWith("/breaks");
            StringBuilder reply = new StringBuilder();
            random.ints(random.nextInt(3), 0, INTERIM.size()).forEach(n -> reply.append(INTERIM.get(n)));
            boolean closes = frame(item(path), random, reply);
            if (breaks) {
                reply.setLength(random.nextInt(reply.length()));
                socket.setSoLinger(random.nextBoolean(), 0);
            }
            for (int at = 0, end; at < reply.length(); at = end) {
                end = Math.min(reply.length(), at + 1 + random.nextInt(reply.length()));
                write(socket, reply.substring(at, end));
                Thread.sleep(random.nextInt(3));
            }
            if (breaks || closes) {
                socket.close();
            }
        });
        Random random = new Random(seed);
        List<String> paths = Stream.generate(() ->
                        List.of("/whole/", "/whole/", "/breaks/", "/leaves/").get(random.nextInt(4))
                                + random.nextLong())
                .limit(500)
                .toList();

        Map<String, String> answers = Flux.fromIterable(paths)
                .flatMap(
                        path -> {
                            Mono<String> answer = call(path);
                            // A caller that gives up at some point of the exchange.
                            return (path.startsWith("/leaves")
                                            ? answer.take(Duration.ofMillis(path.hashCode() & 7))
                                            : answer)
                                    .map(text -> Map.entry(path, text));
                        },
                        16)
                .collectMap(Map.Entry::getKey, Map.Entry::getValue)
                .block();

        answers.forEach((path, answer) ->
                assertThat(answer).as(path).isIn(path.startsWith("/breaks") ? List.of(path, "502") : List.of(path)));
        assertThat(answers).containsValue("502");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a second reply", "stray bytes", "a bad chunk", "a bad header", "101", "1000"})
    void aConnectionThatIsOutOfStepIsNotReused(String fault) {
        String first = ok("", item("/first"));
        String reply = switch (fault) {
            case "a second reply" -> first + ok("", item("/nobody"));
            case "stray bytes" -> first + "more than the length said";
            case "a bad chunk" ->
                "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n";
            case "a bad header" -> "HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n";
            default -> "HTTP/1.1 " + fault + " Odd\r\nUpgrade: other\r\n\r\n";
        };
        raw.follow((path, socket) -> write(socket, path.equals("/first") ? reply : ok("", item(path))));

        // The second call starts on the loop of the first, as soon as that has ended.
        assertThat(call("/first").concatWith(call("/second")).collectList().block())
                .containsExactly(reply.startsWith(first) ? "/first" : "502", "/second");
    }

    @Test
    void compressedRepliesAreDecoded() throws IOException {
        String json = item("/" + "7".repeat(200_000));
        for (String reply : List.of(
                ok("Content-Encoding: gzip\r\n", compress(json, true)),
                ok(
                        "Content-Encoding: GZip\r\n",
                        compress(json.substring(0, 9), true) + compress(json.substring(9), true)),
                ok("Content-Encoding: deflate\r\n", compress(json, false)),
                ok("Content-Encoding: identity\r\n", json))) {
            raw.follow((path, socket) -> write(socket, reply));

            assertThat(call("/7").block()).hasSize(200_001);
        }
    }

    @Test
    void theSizeLimitAppliesToTheDecodedBytes() throws IOException {
        String bomb = ok("Content-Encoding: gzip\r\n", compress(item("7".repeat(50_000_000)), true));
        raw.follow((path, socket) -> write(socket, bomb));

        assertThat(service.get("/t/via/raw/7").assertProblem(502, "upstream-failed"))
                .contains("larger than 1048576");
    }

    @ParameterizedTest
    @ValueSource(strings = {"gzip", "deflate"})
    void aCompressedBodyThatIsCutAnywhereIsAnError(String encoding) throws IOException {
        String whole = compress("any text will do", encoding.equals("gzip"));
        Mono<String> text = client().get().retrieve().bodyToMono(String.class).onErrorResume(UpstreamWireTest::status);

        for (int length = 1; length <= whole.length(); length++) {
            String reply = ok("Content-Encoding: " + encoding + "\r\n", whole.substring(0, length));
            raw.follow((path, socket) -> write(socket, reply));

            assertThat(text.block())
                    .as("%d bytes", length)
                    .isEqualTo(length < whole.length() ? "502" : "any text will do");
        }
    }

    @ParameterizedTest
    @CsvSource({"9, 200", "63, 200", "65, 502"})
    void replyHeadersHaveTheInboundLimit(int kilobytes, int status) {
        String headers = ("Set-Cookie: a=" + "b".repeat(1008) + "\r\n").repeat(kilobytes);
        raw.follow((path, socket) -> write(socket, ok(headers, item(path))));

        assertThat(service.get("/t/via/raw/7").status()).isEqualTo(status);
    }

    @ParameterizedTest
    @CsvSource({"200, 502", "404, 404", "500, 502"})
    void aMalformedContentTypeIsNoBugOfOurs(int theirs, int ours) {
        raw.follow((path, socket) ->
                write(socket, "HTTP/1.1 " + theirs + " X\r\nContent-Type: json\r\nContent-Length: 2\r\n\r\n{}"));

        assertThat(service.get("/t/via/raw/7").status()).isEqualTo(ours);
    }

    /** Appends a final reply, framed in one of the ways that HTTP allows. True if the connection then closes. */
    private static boolean frame(String json, Random random, StringBuilder reply) throws IOException {
        boolean gzip = random.nextInt(3) == 0;
        String body = gzip ? compress(json, true) : json;
        String headers = (gzip ? "Content-Encoding: gzip\r\n" : "") + "X-Padding: "
                + "p".repeat(random.nextInt(8) == 0 ? 12_000 : 1) + "\r\n";
        String start = " 200 OK\r\nContent-Type: application/json\r\n" + headers;
        int framing = random.nextInt(8);
        reply.append(
                switch (framing) {
                    case 0 -> ok(headers + "Connection: close\r\n", body);
                    case 1 -> "HTTP/1.0" + start + "\r\n" + body;
                    case 2 -> ok(headers + "Content-Length: " + body.length() + "\r\n", body);
                    case 3, 4 ->
                        "HTTP/1.1" + start + "Transfer-Encoding: chunked\r\n\r\n3;note=x\r\n" + body.substring(0, 3)
                                + "\r\n" + Integer.toHexString(body.length() - 3) + "\r\n" + body.substring(3)
                                + "\r\n0\r\n" + (framing == 3 ? "X-Trailer: t\r\n" : "") + "\r\n";
                    default -> ok(headers, body);
                });
        return framing < 2;
    }

    private static String compress(String text, boolean gzip) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = gzip ? new GZIPOutputStream(bytes) : new DeflaterOutputStream(bytes)) {
            out.write(text.getBytes(UTF_8));
        }
        return bytes.toString(ISO_8859_1);
    }

    private static String item(String id) {
        return "{\"id\":\"" + id + "\"}";
    }

    /** The id in the answer, or the status that a caller would get. */
    private static Mono<String> call(String path) {
        return client().get()
                .uri(path)
                .retrieve()
                .bodyToMono(Fixture.Item.class)
                .map(Fixture.Item::id)
                .onErrorResume(UpstreamWireTest::status);
    }

    private static Mono<String> status(Throwable error) {
        return Mono.just(Integer.toString(Problems.of(error).status()));
    }

    private static WebClient client() {
        return service.bean(Upstreams.class).webClient("raw");
    }
}
