package ballast.testing;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import reactor.blockhound.BlockHound;
import reactor.blockhound.BlockingOperationError;
import reactor.blockhound.integration.BlockHoundIntegration;

/** Records each blocking call on an event loop as well as throwing, since code under test may swallow the error. */
public final class BlockingCalls implements BlockHoundIntegration {

    static final Queue<Throwable> FOUND = new ConcurrentLinkedQueue<>();

    @Override
    public void applyTo(BlockHound.Builder builder) {
        builder.blockingMethodCallback(method -> {
            Error error = new BlockingOperationError(method);
            FOUND.add(error);
            throw error;
        });
        // Each reads a file once in the life of the JVM.
        builder.allowBlockingCallsInside("java.lang.ClassLoader", "loadClass")
                .allowBlockingCallsInside("java.util.ResourceBundle", "getBundleImpl");
        // Spring reads /dev/urandom here, which never waits.
        builder.allowBlockingCallsInside("org.springframework.util.MimeTypeUtils", "generateMultipartBoundary");
        // Like a synchronized block, a lock parks only when two threads meet, which would fail tests at random.
        builder.allowBlockingCallsInside("java.util.concurrent.locks.ReentrantLock", "lock");
        // An idle pool thread that waits for its next task blocks no request.
        builder.allowBlockingCallsInside("java.util.concurrent.ThreadPoolExecutor", "getTask");
    }

    /** After the built-in integrations, one of which sets a callback of its own. */
    @Override
    public int getPriority() {
        return 1;
    }
}
