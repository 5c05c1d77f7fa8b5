package chaos.routes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.management.UnixOperatingSystemMXBean;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufAllocatorMetricProvider;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;

/** Tells the harness about this JVM, the same way in every build, from a thread that no fault in the service stalls. */
@Component
class VitalsServer implements AutoCloseable {

    private final HttpServer server;

    VitalsServer(@Value("${VITALS_PORT:0}") int port, ObjectProvider<Speedometer> speedometer) throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
        server.createContext("/", exchange -> reply(exchange, vitals(exchange)));
        server.createContext(
                "/speed",
                exchange -> reply(
                        exchange,
                        ""
                                + speedometer.stream()
                                        .mapToDouble(Speedometer::read)
                                        .findAny()
                                        .orElse(1)));
        server.start();
    }

    private static String vitals(HttpExchange exchange) {
        if (exchange.getRequestURI().getPath().equals("/after-gc")) {
            ManagementFactory.getMemoryMXBean().gc();
        }
        long heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
        long direct = ((ByteBufAllocatorMetricProvider) ByteBufAllocator.DEFAULT)
                .metric()
                .usedDirectMemory();
        int threads = ManagementFactory.getThreadMXBean().getThreadCount();
        var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        return "{\"heapMb\":%s,\"directMb\":%s,\"threads\":%s,\"descriptors\":%s}"
                .formatted(heap / 1e6, direct / 1e6, threads, system.getOpenFileDescriptorCount());
    }

    private static void reply(HttpExchange exchange, String json) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(json.getBytes(UTF_8));
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
