package ballast.internal.runtime;

import java.time.Duration;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells from samples of one event loop's thread whether a request is blocking it. It counts samples and CPU time, never
 * the clock, so that a collection, a paused JVM or a starved CPU is not taken for blocking.
 */
final class BlockingDetector {
    // Four samples in a row span at least 150 ms.
    private static final int LONG_STREAK = 4;
    // Far more than any healthy step of a request computes, even before it is compiled.
    private static final long LONG_CPU_NANOS = Duration.ofMillis(200).toNanos();

    private static final Pattern FRAMEWORK =
            Pattern.compile("(java|jdk|sun|io\\.netty|org\\.springframework|tools\\.jackson)\\.");

    enum Evidence {
        NONE,
        /** Enough if several requests of one route show it. */
        SOME,
        CONCLUSIVE
    }

    enum Activity {
        /** Loading a class, which happens once, or the framework's own work, such as encoding a large reply. */
        HARMLESS,
        /** Sleeping, or waiting for another thread or a socket, as no code on a loop should. */
        WAITING,
        /** Behind a lock or in native code, such as a file's. Healthy code is too, briefly. */
        HELD_UP,
        COMPUTING;

        static Activity of(Thread.State state, StackTraceElement[] stack) {
            if (stack.length == 0
                    || Stream.of(stack).anyMatch(frame -> frame.getMethodName().equals("<clinit>"))
                    || has(stack, "java.lang.ClassLoader")) {
                return HARMLESS;
            }
            if (state == Thread.State.BLOCKED || has(stack, "java.util.concurrent.locks.Reentrant")) {
                return HELD_UP;
            }
            if (state != Thread.State.RUNNABLE || has(stack, "sun.nio.ch.NioSocketImpl")) {
                return WAITING;
            }
            boolean inApplication = Stream.of(stack)
                    .map(StackTraceElement::getClassName)
                    .takeWhile(name -> !name.startsWith("reactor."))
                    .anyMatch(name -> !FRAMEWORK.matcher(name).lookingAt());
            return !inApplication ? HARMLESS : stack[0].isNativeMethod() ? HELD_UP : COMPUTING;
        }

        private static boolean has(StackTraceElement[] stack, String classPrefix) {
            return Stream.of(stack).anyMatch(frame -> frame.getClassName().startsWith(classPrefix));
        }
    }

    private @Nullable Object task;
    private long cpuAtStart;
    private int waiting;
    private int heldUp;

    /**
     * @param running equal for as long as the loop runs one request without a break
     * @param cpuNanos the thread's total
     */
    Evidence sample(Object running, Activity activity, long cpuNanos) {
        if (!running.equals(task) || activity == Activity.HARMLESS) {
            task = running;
            cpuAtStart = cpuNanos;
            waiting = 0;
            heldUp = 0;
        }
        waiting += activity == Activity.WAITING ? 1 : 0;
        heldUp = activity == Activity.HELD_UP ? heldUp + 1 : 0;
        if (activity == Activity.WAITING) {
            return waiting >= LONG_STREAK ? Evidence.CONCLUSIVE : Evidence.SOME;
        }
        return heldUp >= LONG_STREAK || cpuNanos - cpuAtStart >= LONG_CPU_NANOS ? Evidence.SOME : Evidence.NONE;
    }
}
