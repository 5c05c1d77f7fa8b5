package ballast.internal.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ballast.testing.FixtureService;
import ballast.testing.Response;
import ballast.testing.Wire;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.core.io.buffer.DataBuffer;

/** Streamed replies and uploads, and WebSockets, over HTTP/1.1. */
class StreamsTest {
    // A frame's first byte: the final bit, and the opcode.
    private static final int TEXT = 0x81;
    private static final int FIRST_FRAGMENT = 0x01;
    private static final int LAST_FRAGMENT = 0x80;
    private static final int PONG = 0x8a;
    private static final String PING = "\u0089\nkeep-alive";

    @RegisterExtension
    static final FixtureService service = new FixtureService(
            Feeds.class,
            "ballast.http.max-streams=16",
            "ballast.http.stream-memory=4MB",
            "ballast.http.max-in-flight=4",
            "ballast.http.max-websocket-message=100B",
            "ballast.http.max-body=21MB",
            "ballast.http.body-timeout=300ms",
            "ballast.http.deadline=700ms",
            "ballast.http.stream-silence=1200ms",
            "ballast.http.routes[0].path=/text",
            "ballast.http.routes[0].deadline=30s");

    private final List<Wire> wires = new ArrayList<>();

    @BeforeAll
    static void loadClassesOutsideTheShortDeadline() {
        service.get("/text");
        await().until(() -> service.get("/lines/1").status() == 200);
    }

    @AfterEach
    void everythingIsGivenBack() throws IOException {
        for (Wire wire : wires) {
            wire.close();
        }
        for (String gauge : List.of("requests.active", "streams.active", "streams.held", "bodies.held")) {
            await(gauge).pollDelay(Duration.ZERO).until(() -> service.metric("ballast." + gauge) == 0);
        }
    }

    @Test
    void oneCallersStreamsLeaveRoomForRequestsShortRepliesAndOtherCallers() throws IOException {
        for (int i = 1; i <= 14; i++) {
            int open = i;
            connect().send(Wire.head("GET /events"));
            await().pollInterval(Duration.ofMillis(5)).until(() -> service.metric("ballast.streams.active") == open);
        }

        service.get("/events").assertProblem(503, "too-many-streams");
        service.get("/stalls").assertProblem(503, "too-many-streams");
        service.get("/lines/2000").assertProblem(503, "too-many-streams");
        upgrade("/ws/echo").reply().assertProblem(503, "too-many-streams");
        assertThat(service.get("/text").body()).isEqualTo("hello");
        assertThat(service.get("/lines/100").body()).hasLineCount(100);
        assertThat(service.get("/lines/0").status()).isEqualTo(200);
        service.identity().register("other", "other", "any");
        assertThat(service.get("/late/0", "Authorization: Bearer other").body()).contains("data: two");
    }

    @Test
    void aStalledReaderIsChargedAndThenCutOffWhileIdleStreamsStay() throws IOException {
        connect().send(Wire.head("GET /events")).replyHead();
        double before = service.metric("ballast.problems", "cause", "slow-caller");
        connect().send(Wire.head("GET /lines/1000000"));

        await().pollInterval(Duration.ofMillis(5)).until(() -> service.metric("ballast.streams.held") > 1 << 20);
        await().until(() -> service.metric("ballast.problems", "cause", "slow-caller") == before + 1);
        assertThat(service.metric("ballast.streams.active")).isOne();
    }

    @Test
    void anIdleStreamKeepsNoEventThatItHasSent() throws IOException {
        connect().send(Wire.head("GET /tracked?flush=true")).readUntil("data: 1");
        connect().send(Wire.head("GET /tracked?flush=false")).readUntil("data: 1");
        List<WeakReference<DataBuffer>> sent = service.bean(Feeds.Routes.class).sent;

        await().until(() -> {
            System.gc();
            return sent.stream().allMatch(event -> event.refersTo(null));
        });
        assertThat(service.metric("ballast.streams.active")).isEqualTo(2);
    }

    @Test
    void eventsArriveWholeWhenTheFirstComesAfterTheDeadline() {
        CompletableFuture<Response> late = service.getAsync("/late/1500");
        CompletableFuture<Response> lateHeaders = service.getAsync("/late-headers/800");
        CompletableFuture<Response> split = service.getAsync("/split/600");
        CompletableFuture<Response> silent = service.getAsync("/late-headers/60000");

        assertThat(late.join().body().replace(":\n\n", "")).isEqualTo("data: one\n\ndata: two\n\n");
        assertThat(lateHeaders.join().body()).isEqualTo("data: one\n\ndata: two\n\n");
        assertThat(split.join().body()).as("no heartbeat inside an event").startsWith("data: one\n\n");
        silent.join().assertProblem(504, "stream-silent");
    }

    @Test
    void anUploadThatIsReadInPiecesIsLimitedBySilence() throws Exception {
        Wire wire = connect().send(Wire.head("POST /pieces", "Content-Length: 20000000"));
        for (int i = 0; i < 4; i++) {
            Thread.sleep(i == 0 ? 0 : 500);
            wire.send(new byte[5_000_000]);
        }
        assertThat(wire.reply().body()).isEqualTo("20000000");
    }

    @Test
    void otherSlowUploadsGetA408() throws IOException {
        Wire silent = upload("/pieces", 100_000);
        Wire small = upload("/pieces", 1000);
        Wire collected = upload("/whole", 100_000);

        assertThat(silent.reply().assertProblem(408, "slow-caller")).contains("no progress for 1200 ms");
        assertThat(small.reply().assertProblem(408, "slow-caller")).contains("within 300 ms");
        assertThat(collected.reply().assertProblem(408, "slow-caller")).contains("within 300 ms");
    }

    @Test
    void aQuietWebSocketStaysOpenWhileItAnswersPings() throws IOException {
        Wire echo = webSocket("/ws/echo");
        Wire deaf = webSocket("/ws/deaf");
        deaf.send(frame(TEXT, "never read"));
        for (int ping = 0; ping < 4; ping++) {
            for (Wire wire : List.of(echo, deaf)) {
                assertThat(wire.readUntil(PING)).as("no pong is echoed").isEqualTo(PING);
                wire.send(frame(PONG, "keep-alive"));
            }
        }
        echo.send(frame(TEXT, "still here")).readUntil("still here");
        assertThat(service.metric("ballast.streams.active")).isEqualTo(2);
        assertThat(service.metric("ballast.requests.active")).isZero();
    }

    @Test
    void aWebSocketIsClosedIfItsPeerIsDeadOrStopsReading() throws IOException {
        Wire dead = webSocket("/ws/echo");
        webSocket("/ws/flood");

        await().pollInterval(Duration.ofMillis(5)).until(() -> service.metric("ballast.streams.held") > 1 << 20);
        dead.readUntil(PING);
        assertClosed(dead, 1008);
        await().until(() -> service.metric("ballast.streams.active") == 0);
    }

    @Test
    void aWebSocketMessageIsLimitedInOneFrameOrMany() throws IOException {
        String half = "a".repeat(50);
        Wire fragmented = webSocket("/ws/echo");
        fragmented.send(frame(FIRST_FRAGMENT, half)).send(frame(LAST_FRAGMENT, half));
        fragmented.readUntil(half + half);

        fragmented.send(frame(FIRST_FRAGMENT, half)).send(frame(LAST_FRAGMENT, half + "a"));
        assertClosed(fragmented, 1009);
        assertClosed(webSocket("/ws/echo").send(frame(TEXT, half + half + "a")), 1009);
    }

    @Test
    void whatAHandlerDoesNotReceiveIsBoundedAndCharged() throws IOException {
        Wire deaf = webSocket("/ws/deaf");
        ByteArrayOutputStream frames = new ByteArrayOutputStream();
        for (int i = 0; i < 5000; i++) {
            frames.write(frame(TEXT, "a".repeat(100)));
            // Reactor Netty reads on after each ping.
            frames.write(frame(0x89, ""));
        }
        deaf.send(frames.toByteArray()).readUntil(PING);

        assertThat(service.metric("ballast.streams.held")).isBetween(150_000.0, 1_000_000.0);
    }

    @Test
    void anUpgradeThatIsNotGrantedHoldsNothing() throws IOException {
        assertThat(upgrade("/nothing").reply().status()).isEqualTo(200);
        await().until(() -> service.metric("ballast.streams.active") == 0);
    }

    private Wire connect() throws IOException {
        wires.add(service.connect());
        return wires.getLast();
    }

    private Wire upload(String path, int bytes) throws IOException {
        return connect()
                .send(Wire.head("POST " + path, "Content-Length: 200000"))
                .send(new byte[bytes]);
    }

    private Wire upgrade(String path) throws IOException {
        return connect().send(upgradeTo(path));
    }

    private Wire webSocket(String path) throws IOException {
        Wire wire = upgrade(path);
        assertThat(wire.replyHead().status()).isEqualTo(101);
        return wire;
    }

    static String upgradeTo(String path) {
        return Wire.head(
                "GET " + path,
                "Connection: Upgrade",
                "Upgrade: websocket",
                "Sec-WebSocket-Version: 13",
                "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==");
    }

    /** Under 126 bytes, and masked with zeros. */
    private static byte[] frame(int kind, String text) {
        return ((char) kind + "" + (char) (0x80 | text.length()) + "\0\0\0\0" + text).getBytes(ISO_8859_1);
    }

    /** Waits for a close frame with this code, and for the end of the connection. */
    static void assertClosed(Wire wire, int code) throws IOException {
        wire.readUntil("\u0088");
        assertThat(wire.readUntil("" + (char) (code >> 8) + (char) (code & 0xff)))
                .hasSize(3);
        wire.rest();
    }
}
