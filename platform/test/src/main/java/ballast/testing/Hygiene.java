package ballast.testing;

import static org.awaitility.Awaitility.await;

import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Fails any test class that blocked an event loop or leaked a Netty buffer. JUnit applies it to every class. */
public final class Hygiene implements AfterAllCallback {

    private static final Queue<String> LEAKS = new ConcurrentLinkedQueue<>();

    static {
        ByteBufUtil.setLeakListener((type, accesses) -> LEAKS.add("A " + type + " leaked." + accesses));
    }

    @Override
    public void afterAll(ExtensionContext context) {
        Throwable blocked = BlockingCalls.FOUND.poll();
        BlockingCalls.FOUND.clear();
        collectLostBuffers();
        String leak = LEAKS.poll();
        LEAKS.clear();
        if (blocked != null) {
            throw new AssertionError("An event loop was blocked", blocked);
        }
        if (leak != null) {
            throw new AssertionError(leak);
        }
    }

    /** Netty finds a leak once the buffer has been collected, and reports it at the next allocation. */
    private static void collectLostBuffers() {
        // The second round starts only after the JVM has queued every reference that the first one cleared.
        for (int round = 0; round < 2; round++) {
            ReferenceQueue<Object> queue = new ReferenceQueue<>();
            WeakReference<Object> marker = new WeakReference<>(new Object(), queue);
            await().pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(10)).until(() -> {
                System.gc();
                return marker.equals(queue.remove(100));
            });
        }
        ByteBufAllocator.DEFAULT.directBuffer().release();
    }
}
