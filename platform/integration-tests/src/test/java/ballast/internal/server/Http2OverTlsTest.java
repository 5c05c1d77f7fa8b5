package ballast.internal.server;

import static io.netty.handler.codec.http2.Http2FrameTypes.GO_AWAY;
import static io.netty.handler.codec.http2.Http2FrameTypes.HEADERS;
import static io.netty.handler.codec.http2.Http2FrameTypes.RST_STREAM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import ballast.testing.FixtureService;
import ballast.testing.stubs.Certificates;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** A connection's life when TLS chooses its protocol: the cap, the idle time-out, and last of all the drain. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class Http2OverTlsTest {
    private static FixtureService service;
    private static SSLContext tls;

    @BeforeAll
    static void start(@TempDir Path directory) throws Exception {
        Certificates certificates = Certificates.create(directory.resolve("server.p12"), "ip:127.0.0.1");
        tls = certificates.trustingClient();
        List<String> settings = new ArrayList<>(certificates.bundle("server", "keystore"));
        settings.addAll(List.of(
                "server.ssl.bundle=server",
                "server.http2.enabled=true",
                "ballast.http.max-connections=3",
                "ballast.http.idle-timeout=1500ms",
                "ballast.http.balancer-idle-timeout=1400ms",
                "ballast.http.deadline=1300ms",
                "ballast.lifecycle.drain=1s"));
        service = new FixtureService(Feeds.class, settings.toArray(String[]::new)).start();
    }

    @AfterAll
    static void stop() {
        service.close();
    }

    @Test
    @Order(1)
    void onlyConnectionsWithNoStreamAreIdle() throws Exception {
        try (Http2Wire used = new Http2Wire(connect("h2"));
                Http2Wire streaming = new Http2Wire(connect("h2"));
                SSLSocket silent = connect("http/1.1")) {
            used.get("/text", "a", "a".repeat(20_000)).assertProblem(431, "bad-request");
            streaming.start("GET", "/late/2000");

            assertThat(used.awaitClose()).isZero();
            assertThat(silent.getInputStream().read()).isEqualTo(-1);
            assertThat(streaming.reply(1).body()).contains("data: two");
        }
    }

    @Test
    @Order(2)
    void theCapEvictsAnIdleConnectionAndNeverOneWithAStream() throws Exception {
        try (Http2Wire first = streaming();
                Http2Wire second = streaming();
                Http2Wire idle = new Http2Wire(connect("h2"))) {
            assertThat(idle.get("/text").body()).isEqualTo("hello");
            // The server closes the finished stream just after its reply has gone out.
            try (Http2Wire _ = await().ignoreExceptions().until(Http2OverTlsTest::streaming, _ -> true)) {
                assertThat(service.metric("ballast.connections.evicted")).isOne();
                assertThatThrownBy(() -> connect("h2")).isInstanceOf(IOException.class);
                assertThat(first.get("/text").status()).isEqualTo(200);
                assertThat(second.get("/text").status()).isEqualTo(200);
            }
        }
        await().until(() -> service.metric("ballast.streams.active") == 0);
    }

    @Test
    @Order(3)
    void aDrainSendsGoAwayServesOnAndClosesWebSocketsCleanly() throws Exception {
        CompletableFuture<Integer> closeCode = new CompletableFuture<>();
        try (HttpClient client = HttpClient.newBuilder().sslContext(tls).build();
                Http2Wire wire = streaming()) {
            client.newWebSocketBuilder()
                    .header("Authorization", "Bearer demo")
                    .buildAsync(URI.create("wss://127.0.0.1:" + service.port() + "/ws/echo"), new WebSocket.Listener() {
                        @Override
                        public CompletionStage<?> onClose(WebSocket socket, int code, String reason) {
                            closeCode.complete(code);
                            return closeCode;
                        }

                        @Override
                        public void onError(WebSocket socket, Throwable error) {
                            closeCode.completeExceptionally(error);
                        }
                    })
                    .join();
            List<Integer> handlersSaw = service.bean(Feeds.Routes.class).closeCodes;

            Thread closing = Thread.ofPlatform().start(service.context()::close);
            while (wire.count(frame -> frame.type() == GO_AWAY) == 0) {
                assertThat(wire.get("/text").body()).isEqualTo("hello");
            }
            assertThat(wire.get("/text").body())
                    .as("a request that raced the GOAWAY")
                    .isEqualTo("hello");

            wire.await(RST_STREAM, 1);
            assertThat(wire.awaitClose()).isZero();
            assertThat(closeCode.join()).isEqualTo(1001);
            assertThat(handlersSaw).containsExactly(1001);
            closing.join();
        }
    }

    private static Http2Wire streaming() throws Exception {
        Http2Wire wire = new Http2Wire(connect("h2"));
        wire.await(HEADERS, wire.start("GET", "/events"));
        return wire;
    }

    private static SSLSocket connect(String protocol) throws IOException {
        SSLSocket socket = (SSLSocket) tls.getSocketFactory().createSocket("127.0.0.1", service.port());
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setApplicationProtocols(new String[] {protocol});
        socket.setSSLParameters(parameters);
        socket.setSoTimeout(30_000);
        socket.startHandshake();
        return socket;
    }
}
