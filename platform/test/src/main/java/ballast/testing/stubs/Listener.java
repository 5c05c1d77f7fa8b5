package ballast.testing.stubs;

import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Where a stub listens. Port 0 means any free port. */
public record Listener(String host, int port, @Nullable SslContext tls) {

    public static final Listener LOOPBACK = new Listener("127.0.0.1", 0, null);

    // Below the ephemeral range, so that no outgoing connection takes a port before its server binds it.
    private static final int FIRST_PORT = 12_000;
    private static final int PORTS = 20_000;
    private static final AtomicInteger next =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(PORTS));

    public static Listener at(String host, int port) {
        return new Listener(host, port, null);
    }

    public Listener withTls(SslContext context) {
        return new Listener(host, port, context);
    }

    /** A loopback port for a child process to bind. */
    public static int freePort() {
        for (int attempt = 1; ; attempt++) {
            int port = FIRST_PORT + next.getAndIncrement() % PORTS;
            try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException taken) {
                if (attempt == 100) {
                    throw new UncheckedIOException("No free loopback port in 100 tries", taken);
                }
            }
        }
    }
}
