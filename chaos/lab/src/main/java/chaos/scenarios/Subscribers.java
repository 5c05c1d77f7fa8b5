package chaos.scenarios;

import static java.nio.charset.StandardCharsets.US_ASCII;

import chaos.traffic.Endpoint;
import chaos.traffic.Sockets;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;

/** Callers that open a stream one after another, and then read nothing. Like a browser, one that is refused tries again. */
final class Subscribers implements AutoCloseable {

    private static final String OK = "HTTP/1.1 200";

    private final List<SocketChannel> open = new ArrayList<>();

    /** Gives up after as many refusals as there are callers. */
    Subscribers(Endpoint target, String path, int count) throws IOException {
        for (int tries = 0; open.size() < count && tries < 2 * count; tries++) {
            SocketChannel channel = SocketChannel.open();
            Socket socket = channel.socket();
            // Small, so that an unread reply backs up into the service and not into this kernel's buffers.
            socket.setReceiveBufferSize(4096);
            socket.setSoTimeout(10_000);
            socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), target.port()));
            channel.write(US_ASCII.encode(Sockets.head("GET " + path) + "\r\n"));
            if (new String(socket.getInputStream().readNBytes(OK.length()), US_ASCII).equals(OK)) {
                channel.configureBlocking(false);
                open.add(channel);
            } else {
                channel.close();
            }
        }
    }

    /** Reads what has arrived, to count those that the service has not closed. */
    int stillOpen() throws IOException {
        ByteBuffer ignored = ByteBuffer.allocate(4096);
        int count = 0;
        for (SocketChannel channel : open) {
            int read;
            do {
                read = channel.read(ignored.clear());
            } while (read > 0);
            count += read == 0 ? 1 : 0;
        }
        return count;
    }

    @Override
    public void close() throws IOException {
        for (SocketChannel channel : open) {
            channel.close();
        }
    }
}
