package ballast.internal.server;

import ballast.internal.settings.HttpSettings;
import org.springframework.boot.reactor.netty.NettyReactiveWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.core.Ordered;

/** The limits that Netty's HTTP/2 codec enforces. */
public final class Http2Limits implements WebServerFactoryCustomizer<NettyReactiveWebServerFactory>, Ordered {

    // Stops a rapid reset attack. Netty's 200 in 30 s would also close a busy proxy's connection.
    private static final int MAX_RESETS = 1000;
    private static final int RESET_WINDOW_SECONDS = 10;

    private final HttpSettings http;

    Http2Limits(HttpSettings http) {
        this.http = http;
    }

    @Override
    public void customize(NettyReactiveWebServerFactory factory) {
        // Above the limits that ConnectionGuard enforces with a problem body. Netty's own 431 has none.
        long maxHeaderList =
                2 * http.maxHeaders().toBytes() + http.maxRequestLine().toBytes();
        factory.addServerCustomizers(server -> server.http2Settings(http2 -> http2.maxHeaderListSize(maxHeaderList)
                .maxConcurrentStreams(http.http2MaxConcurrentStreams())
                .maxDecodedRstFramesPerWindow(MAX_RESETS, RESET_WINDOW_SECONDS)));
    }

    /** Each call to http2Settings replaces the last. This one follows Boot's, and precedes an application's own. */
    @Override
    public int getOrder() {
        return 1;
    }
}
