package ballast.internal.server;

import static java.util.Objects.requireNonNullElse;

import ballast.internal.admission.Admission;
import ballast.internal.core.BodyMemory;
import ballast.internal.core.Cause;
import ballast.internal.core.Problem;
import ballast.internal.core.RequestContext;
import ballast.internal.runtime.DescriptorBudget;
import ballast.internal.settings.HttpSettings;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.util.unit.DataSize;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.Disposable;
import reactor.core.Disposables;

/** Admits streamed replies and WebSockets. They can outlive any deadline, so they have a budget of their own. */
public final class Streams {

    // The heap that an idle stream holds when it is relayed from an upstream. The idle-streams scenario measures it.
    private static final long IDLE_BYTES = 52 * 1024;

    private final HttpSettings settings;
    private final Admission admission;
    private final StreamBudget budget;
    private final StreamBodies bodies;
    private final Set<Runnable> onShutdown = ConcurrentHashMap.newKeySet();
    private volatile boolean shuttingDown;

    Streams(
            HttpSettings settings,
            Admission admission,
            DescriptorBudget descriptors,
            BodyMemory memory,
            MeterRegistry registry) {
        this.settings = settings;
        this.admission = admission;
        DataSize shareOfHeap = DataSize.ofBytes(Runtime.getRuntime().maxMemory() / 5 * 3);
        long maxBytes = requireNonNullElse(settings.streamMemory(), shareOfHeap).toBytes();
        budget = new StreamBudget(descriptors.inboundStreams(settings.maxStreams()), maxBytes);
        bodies = new StreamBodies(settings, memory);
        Gauge.builder("ballast.streams.active", budget::streams).register(registry);
        Gauge.builder("ballast.streams.held", budget::bytes).baseUnit("bytes").register(registry);
        Gauge.builder("ballast.streams.limit", () -> maxBytes).baseUnit("bytes").register(registry);
    }

    /** Ends server-sent events and WebSockets, which would never end by themselves. Their callers reconnect elsewhere. */
    public void endEndless() {
        shuttingDown = true;
        onShutdown.forEach(Runnable::run);
    }

    static Problem full() {
        return new Problem(Cause.TOO_MANY_STREAMS, "Too many streams are open.");
    }

    StreamBodies bodies() {
        return bodies;
    }

    StreamBudget budget() {
        return budget;
    }

    /** Moves a request from the cap on those in flight to the streams' budget. False if that has no room. */
    boolean tryOpenReply(ServerWebExchange exchange, RequestClock clock, boolean endless) {
        RequestContext request = RequestContext.of(exchange);
        Disposable held = tryOpen(exchange, endless, clock::abort);
        if (held == null) {
            return false;
        }
        request.resources().add(held);
        request.startStreaming();
        admission.stopCounting(request);
        return true;
    }

    /** Call just before the handshake. Throws if there is no room. */
    void openWebSocket(ServerWebExchange exchange, Channel channel) {
        RequestContext request = RequestContext.of(exchange);
        WebSocketGuard guard = new WebSocketGuard(channel, settings.streamSilence());
        Disposable held = tryOpen(exchange, true, guard::end);
        if (held == null) {
            throw full();
        }
        guard.install(held, budget.backlogOnly(request.caller(), evict(channel.eventLoop(), guard::end)));
        request.resources().add(guard::removeUnlessUpgraded);
    }

    /** @param end is called on the connection's loop */
    private @Nullable Disposable tryOpen(ServerWebExchange exchange, boolean endless, Consumer<Problem> end) {
        CallerConnection connection = CallerConnection.of(exchange);
        StreamBudget.Permit permit = budget.tryOpen(
                RequestContext.of(exchange).caller(),
                IDLE_BYTES + headBytes(exchange.getRequest()),
                evict(connection.loop(), end));
        if (permit == null) {
            return null;
        }
        Disposable.Composite held = Disposables.composite(permit);
        Channel channel = connection.channel();
        if (channel != null) {
            held.add(WriteBacklog.charge(channel, permit));
        }
        if (endless) {
            Runnable shutDown = () -> connection
                    .loop()
                    .execute(() -> end.accept(new Problem(Cause.SHUTTING_DOWN, "This instance is shutting down.")));
            onShutdown.add(shutDown);
            held.add(() -> onShutdown.remove(shutDown));
            if (shuttingDown) {
                shutDown.run();
            }
        }
        return held;
    }

    private static Runnable evict(EventLoop loop, Consumer<Problem> end) {
        return () -> loop.execute(() -> end.accept(
                new Problem(Cause.SLOW_CALLER, "The caller fell behind, and there is no memory to wait for it.")));
    }

    /** A stream keeps its request line and headers, both as they came and parsed. */
    private static long headBytes(ServerHttpRequest http) {
        long bytes = http.getURI().toString().length();
        for (Map.Entry<String, List<String>> header : http.getHeaders().headerSet()) {
            for (String value : header.getValue()) {
                bytes += header.getKey().length() + value.length();
            }
        }
        return 2 * bytes;
    }
}
