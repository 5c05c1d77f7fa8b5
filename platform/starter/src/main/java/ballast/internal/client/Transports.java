package ballast.internal.client;

import ballast.Upstreams;
import ballast.internal.runtime.ClientTls;
import ballast.internal.runtime.DescriptorBudget;
import ballast.internal.runtime.RequestLoops;
import ballast.internal.settings.HttpSettings;
import ballast.internal.settings.Settings;
import ballast.internal.settings.UpstreamSettings;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.util.concurrent.EventExecutor;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.http.client.reactive.ClientHttpConnector;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.util.StringUtils;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.ConnectionProvider;

/** Gives each upstream bounded connection pools of its own, one on each request loop. */
public final class Transports implements AutoCloseable {

    // A stalled stream leaves several dozen reads queued, so their size decides its memory.
    private static final int MAX_READ_BYTES = 16 * 1024;

    private final HttpSettings inbound;
    private final RequestLoops loops;
    private final DescriptorBudget descriptors;
    private final SslBundles bundles;
    private final ObjectProvider<Upstreams.Transport> customizers;
    private final List<ConnectionProvider> pools = new CopyOnWriteArrayList<>();

    Transports(
            Settings settings,
            RequestLoops loops,
            DescriptorBudget descriptors,
            SslBundles bundles,
            ObjectProvider<Upstreams.Transport> customizers) {
        this.inbound = settings.http();
        this.loops = loops;
        this.descriptors = descriptors;
        this.bundles = bundles;
        this.customizers = customizers;
    }

    Map<EventLoop, ClientHttpConnector> connectors(String name, UpstreamSettings settings) {
        HttpClient client = HttpClient.create(pool(name, settings))
                .runOn(loops.resources())
                .httpResponseDecoder(decoder -> decoder.maxInitialLineLength(
                                Math.toIntExact(inbound.maxRequestLine().toBytes()))
                        .maxHeaderSize(Math.toIntExact(inbound.maxHeaders().toBytes()))
                        // Duplicates are accepted only if their values are equal, as RFC 9110 allows.
                        .allowDuplicateContentLengths(true))
                .option(
                        ChannelOption.CONNECT_TIMEOUT_MILLIS,
                        Math.toIntExact(settings.connectTimeout().toMillis()))
                .option(ChannelOption.RECVBUF_ALLOCATOR, new AdaptiveRecvByteBufAllocator(512, 2048, MAX_READ_BYTES));
        if (!StringUtils.startsWithIgnoreCase(settings.url(), "http:") || settings.sslBundle() != null) {
            // Built now, since reading the trust store blocks.
            client = client.secure(tls -> tls.sslContext(tls(settings.sslBundle())));
        }
        for (Upstreams.Transport customizer : customizers.orderedStream().toList()) {
            client = customizer.customize(name, client);
        }
        Map<EventLoop, ClientHttpConnector> connectors = new HashMap<>();
        for (EventExecutor executor : loops.group()) {
            EventLoop loop = (EventLoop) executor;
            HttpClient onLoop = client.runOn(loop);
            onLoop.warmup().block();
            connectors.put(loop, new ReactorClientHttpConnector(onLoop));
        }
        return connectors;
    }

    @Override
    public void close() {
        pools.forEach(ConnectionProvider::dispose);
    }

    private ConnectionProvider pool(String name, UpstreamSettings settings) {
        ConnectionProvider pool = ConnectionProvider.builder(name)
                .maxConnections(descriptors.upstreamConnectionsPerLoop(settings.maxConcurrent()))
                .pendingAcquireMaxCount(settings.maxConcurrent())
                .pendingAcquireTimeout(settings.acquireTimeout())
                .maxIdleTime(settings.idleTimeout())
                .maxLifeTime(settings.maxLifetime())
                .evictInBackground(settings.idleTimeout())
                // Newest first, so that the connections left over from a burst go idle and close.
                .lifo()
                .metrics(true)
                .build();
        pools.add(pool);
        return pool;
    }

    private SslContext tls(@Nullable String bundle) {
        SslContextBuilder builder = SslContextBuilder.forClient().endpointIdentificationAlgorithm("HTTPS");
        ClientTls.configure(builder, bundles, bundle);
        try {
            return builder.build();
        } catch (SSLException e) {
            throw new UncheckedIOException(e);
        }
    }
}
