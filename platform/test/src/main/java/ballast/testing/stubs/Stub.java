package ballast.testing.stubs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.ssl.SslContext;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;
import reactor.netty.resources.LoopResources;
import tools.jackson.databind.json.JsonMapper;

/** An HTTP upstream that counts its calls and fails on demand. It has its own event loop, so no caller can stall it. */
public abstract class Stub implements AutoCloseable {

    static final JsonMapper JSON = JsonMapper.shared();
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Listener listener;
    private final LoopResources loop = LoopResources.create("stub", 1, true);
    private final Map<String, Integer> calls = new ConcurrentHashMap<>();
    private final AtomicInteger inFlight = new AtomicInteger();
    private final AtomicInteger cancelled = new AtomicInteger();
    private final AtomicInteger connections = new AtomicInteger();
    private volatile Fault fault = Fault.NONE;
    private volatile Consumer<HttpServerRequest> observer = request -> {};
    private volatile HttpHeaders lastHeaders = EmptyHttpHeaders.INSTANCE;
    private @Nullable DisposableServer server;

    Stub(Listener listener) {
        this.listener = listener;
    }

    abstract Reply answer(HttpServerRequest request, String body);

    final void listen() {
        HttpServer http = HttpServer.create()
                .runOn(loop)
                .host(listener.host())
                .port(listener.port())
                .httpRequestDecoder(decoder -> decoder.maxHeaderSize(128 * 1024))
                .doOnChannelInit((events, channel, address) -> {
                    connections.incrementAndGet();
                    channel.closeFuture().addListener(closed -> connections.decrementAndGet());
                })
                .handle(this::handle);
        SslContext tls = listener.tls();
        server = (tls == null ? http : http.secure(spec -> spec.sslContext(tls))).bindNow(PATIENCE);
    }

    private Mono<Void> handle(HttpServerRequest request, HttpServerResponse response) {
        Fault current = fault;
        lastHeaders = request.requestHeaders().copy();
        observer.accept(request);
        inFlight.incrementAndGet();
        calls.merge(request.method() + " " + request.fullPath(), 1, Integer::sum);
        return request.receive()
                .aggregate()
                .asString(UTF_8)
                .defaultIfEmpty("")
                .flatMap(body -> current.apply(request, response, Mono.fromSupplier(() -> answer(request, body))))
                .doOnCancel(cancelled::incrementAndGet)
                .doFinally(signal -> inFlight.decrementAndGet());
    }

    /** What the service is given as this upstream's URL. */
    public String url() {
        return (listener.tls() == null ? "http://" : "https://") + listener.host() + ":" + port();
    }

    public int port() {
        return Objects.requireNonNull(server).port();
    }

    /** Applies to calls that arrive from now on. */
    public void fault(Fault next) {
        fault = next;
    }

    public void heal() {
        fault(Fault.NONE);
    }

    /** Sees each request as it arrives, on the event loop. Replaces the previous observer. */
    public void onRequest(Consumer<HttpServerRequest> next) {
        observer = next;
    }

    public int calls() {
        return calls.values().stream().mapToInt(Integer::intValue).sum();
    }

    /** Calls such as {@code "GET /people/7"}. */
    public int calls(String methodAndPath) {
        return calls.getOrDefault(methodAndPath, 0);
    }

    public int inFlight() {
        return inFlight.get();
    }

    /** Calls whose connection closed before the reply was complete. */
    public int cancelled() {
        return cancelled.get();
    }

    public int openConnections() {
        return connections.get();
    }

    public HttpHeaders lastHeaders() {
        return lastHeaders;
    }

    /** Clears the fault, drops the observer and zeroes the call counts. Stored data stays. */
    public void reset() {
        heal();
        onRequest(request -> {});
        calls.clear();
        cancelled.set(0);
    }

    /** Stops listening and closes every connection. */
    @Override
    public void close() {
        Objects.requireNonNull(server).disposeNow(PATIENCE);
        loop.disposeLater(Duration.ZERO, PATIENCE).block(PATIENCE);
    }
}
