package ballast.internal.runtime;

import ballast.internal.settings.Settings;
import ballast.internal.settings.UpstreamSettings;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.net.SocketAddress;
import java.net.URI;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import reactor.netty.http.client.Http2AllocationStrategy;
import reactor.netty.resources.ConnectionProvider;
import reactor.netty.transport.AddressUtils;

/** Pools of outbound connections. Reactor Netty keeps one for each remote address and request loop. */
public final class ConnectionPools {
    // A host that is no longer called leaves nothing behind.
    private static final Duration UNUSED_POOL = Duration.ofMinutes(1);

    private ConnectionPools() {}

    public static ConnectionProvider ofUpstream(String name, UpstreamSettings upstream, int maxConnections) {
        return configure(ConnectionProvider.builder(name), upstream, maxConnections)
                .metrics(true)
                .build();
    }

    /** For the clients that Spring Boot builds. It has no metrics, which would be tagged with each address. */
    public static ConnectionProvider shared(Settings settings) {
        int streams = settings.http().maxStreams();
        UpstreamSettings defaults = UpstreamSettings.defaults();
        ConnectionProvider.Builder pools = configure(
                        ConnectionProvider.builder("shared"), defaults, defaults.maxConcurrent() + streams)
                .disposeInactivePoolsInBackground(UNUSED_POOL, UNUSED_POOL);
        for (UpstreamSettings upstream : settings.upstreams().values()) {
            SocketAddress address = addressOf(upstream.url());
            if (address != null) {
                pools.forRemoteHost(address, pool -> configure(pool, upstream, upstream.maxConcurrent() + streams));
            }
        }
        return pools.build();
    }

    /** Null for a bad URL, which is reported where it is needed. */
    private static @Nullable SocketAddress addressOf(@Nullable String url) {
        try {
            URI uri = URI.create(String.valueOf(url));
            int usualPort = "https".equalsIgnoreCase(uri.getScheme()) ? 443 : 80;
            return uri.getRawAuthority() == null ? null : AddressUtils.parseAddress(uri.getRawAuthority(), usualPort);
        } catch (IllegalArgumentException _) {
            return null;
        }
    }

    @CanIgnoreReturnValue
    private static <P extends ConnectionProvider.ConnectionPoolSpec<P>> P configure(
            P pool, UpstreamSettings upstream, int maxConnections) {
        pool.maxConnections(maxConnections)
                .pendingAcquireMaxCount(upstream.maxConcurrent())
                .pendingAcquireTimeout(upstream.acquireTimeout())
                .maxIdleTime(upstream.idleTimeout())
                .maxLifeTime(upstream.maxLifetime())
                .evictInBackground(upstream.idleTimeout())
                // Newest first, so that the connections left over from a burst go idle and close.
                .lifo();
        // Otherwise a burst would open a connection for each call.
        return upstream.http2()
                ? pool.allocationStrategy(Http2AllocationStrategy.builder()
                        .maxConnections(maxConnections)
                        .strictConnectionReuse(true)
                        .build())
                : pool;
    }
}
