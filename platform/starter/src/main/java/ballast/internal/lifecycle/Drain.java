package ballast.internal.lifecycle;

import ballast.internal.server.EarlyRefusals;
import ballast.internal.server.Http2Guard;
import ballast.internal.server.Streams;
import ballast.internal.settings.Settings;
import io.netty.handler.codec.http2.Http2StreamChannel;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.boot.reactor.netty.NettyReactiveWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerResponse;
import reactor.netty.http.server.HttpServerState;

/**
 * Serves on after SIGTERM, until the balancer has seen readiness fail. Boot's graceful shutdown then finishes what is
 * in flight. On its own, it would close the listener while traffic is still arriving.
 */
public final class Drain
        implements SmartLifecycle,
                WebServerFactoryCustomizer<NettyReactiveWebServerFactory>,
                ApplicationListener<ApplicationReadyEvent> {

    private static final Logger log = LoggerFactory.getLogger(Drain.class);

    private final Duration duration;

    private volatile boolean running;
    private volatile boolean wasReady;
    private volatile boolean draining;

    private final Streams streams;
    private final EarlyRefusals earlyRefusals;

    Drain(Settings settings, Streams streams, EarlyRefusals earlyRefusals) {
        this.earlyRefusals = earlyRefusals;
        this.streams = streams;
        duration = settings.lifecycle().drain();
    }

    @Override
    public void customize(NettyReactiveWebServerFactory factory) {
        factory.addServerCustomizers(this::askCallersToClose);
    }

    /** Closing an idle connection from this side could race the caller's next request. */
    private HttpServer askCallersToClose(HttpServer server) {
        return server.childObserve((connection, state) -> {
            if (draining
                    && state == HttpServerState.REQUEST_RECEIVED
                    && connection instanceof HttpServerResponse response) {
                if (connection.channel() instanceof Http2StreamChannel stream) {
                    Http2Guard.goAway(stream.parent());
                } else {
                    response.keepAlive(false);
                }
            }
        });
    }

    @Override
    public void onApplicationEvent(ApplicationReadyEvent event) {
        wasReady = true;
    }

    @Override
    public void start() {
        running = true;
    }

    /** Boot has already turned readiness off. */
    @Override
    public void stop() {
        running = false;
        draining = true;
        earlyRefusals.drain();
        if (wasReady) {
            log.info("Unready, and serving on for {} ms", duration.toMillis());
            try {
                Thread.sleep(duration);
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
            }
        }
        streams.endEndless();
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** A cached test context is paused between test classes, and must not drain. */
    @Override
    public boolean isPauseable() {
        return false;
    }

    @Override
    public int getPhase() {
        return WebServerApplicationContext.GRACEFUL_SHUTDOWN_PHASE + 1;
    }
}
