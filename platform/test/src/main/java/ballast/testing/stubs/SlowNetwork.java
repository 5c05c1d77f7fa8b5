package ballast.testing.stubs;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A relay that delays bytes, and closes, by a fixed time each way. Loopback is too quick to show a race. */
public final class SlowNetwork implements AutoCloseable {

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Duration delay;

    public SlowNetwork(int targetPort, Duration delay) throws IOException {
        this.delay = delay;
        threads.submit(() -> {
            while (true) {
                Socket near = listener.accept();
                Socket far = new Socket(InetAddress.getLoopbackAddress(), targetPort);
                threads.submit(() -> relay(near, far));
                threads.submit(() -> relay(far, near));
            }
        });
    }

    public int port() {
        return listener.getLocalPort();
    }

    private int relay(Socket from, Socket to) throws IOException, InterruptedException {
        try (from;
                to) {
            byte[] buffer = new byte[65_536];
            while (true) {
                int length = from.getInputStream().read(buffer);
                Thread.sleep(delay);
                if (length < 0) {
                    return length;
                }
                to.getOutputStream().write(buffer, 0, length);
            }
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }
}
