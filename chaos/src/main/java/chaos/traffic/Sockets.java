package chaos.traffic;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;

/** Connections that misbehave: they send part of a request, or never read the reply. */
public final class Sockets implements AutoCloseable {

    private final List<SocketChannel> open = new ArrayList<>();

    public Sockets(Endpoint target, int count, String opening) throws IOException {
        for (int i = 0; i < count; i++) {
            SocketChannel socket = SocketChannel.open();
            open.add(socket);
            // Small, so that an unread reply backs up into the service and not into this kernel's buffers.
            socket.setOption(StandardSocketOptions.SO_RCVBUF, 4096);
            socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), target.port()));
            socket.configureBlocking(false);
            socket.write(UTF_8.encode(opening));
        }
    }

    /** A request's first lines, without the blank line that ends them. */
    public static String head(String methodAndPath) {
        return methodAndPath + " HTTP/1.1\r\nHost: chaos\r\nAuthorization: Bearer demo\r\n";
    }

    /** Sends this on each connection, reads what has arrived, and counts those that the service has not closed. */
    public synchronized int stillOpenAfterSending(String text) {
        ByteBuffer ignored = ByteBuffer.allocate(65_536);
        int count = 0;
        for (SocketChannel socket : open) {
            try {
                socket.write(UTF_8.encode(text));
                int read;
                do {
                    read = socket.read(ignored.clear());
                } while (read > 0);
                count += read == 0 ? 1 : 0;
            } catch (IOException reset) {
                // The service has closed this connection.
            }
        }
        return count;
    }

    @Override
    public synchronized void close() throws IOException {
        for (SocketChannel socket : open) {
            socket.close();
        }
    }
}
