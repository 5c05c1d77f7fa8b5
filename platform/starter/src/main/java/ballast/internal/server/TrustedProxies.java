package ballast.internal.server;

import io.netty.handler.codec.http.HttpRequest;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import reactor.netty.http.server.ConnectionInfo;

/**
 * Finds the caller behind a known number of proxies. Each appends its peer to X-Forwarded-For, so only entries counted
 * from the right can be believed. The host and prefix headers are never believed, since an ALB passes them on as sent.
 */
record TrustedProxies(int hops) implements BiFunction<ConnectionInfo, HttpRequest, ConnectionInfo> {

    @Override
    public ConnectionInfo apply(ConnectionInfo connection, HttpRequest request) {
        if (hops == 0 || !request.headers().contains("X-Forwarded-For")) {
            return connection;
        }
        InetAddress client = client(String.join(",", request.headers().getAll("X-Forwarded-For")));
        ConnectionInfo caller =
                client == null ? connection : connection.withRemoteAddress(new InetSocketAddress(client, 0));
        return "https".equalsIgnoreCase(request.headers().get("X-Forwarded-Proto"))
                ? caller.withScheme("https")
                : caller;
    }

    /** Null when the list is too short or the entry is no IP address. Names are never looked up. */
    @Nullable
    InetAddress client(String forwardedFor) {
        String[] entries = forwardedFor.split(",", -1);
        if (entries.length < hops) {
            return null;
        }
        // An ALB can be set to add the port, as 192.0.2.1:4711 or [2001:db8::1]:4711.
        String entry = entries[entries.length - hops].strip();
        int colon = entry.lastIndexOf(':');
        boolean hasPort = colon > 0 && (entry.indexOf(':') == colon || entry.charAt(colon - 1) == ']');
        return NetUtil.createInetAddressFromIpAddressString(hasPort ? entry.substring(0, colon) : entry);
    }
}
