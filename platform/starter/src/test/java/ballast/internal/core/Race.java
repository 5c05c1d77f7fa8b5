package ballast.internal.core;

import java.util.concurrent.atomic.AtomicReference;
import org.jetbrains.lincheck.Lincheck;

/** Lets Lincheck's model checker try the interleavings of two threads, in the same order on every run. */
public final class Race {

    // -Dlincheck.factor=100 searches deeper.
    private static final int FACTOR = Integer.getInteger("lincheck.factor", 1);

    // Lincheck does not switch threads at an object that it takes to be thread-local, as one captured by a lambda is.
    static volatile Object published;

    private Race() {}

    /**
     * Fails, with the interleaving, if the scenario throws or deadlocks in any. It must create all its own state.
     *
     * @param interleavings how many to try: enough to find the race when the code's protection is taken out
     */
    public static void check(int interleavings, Runnable scenario) {
        Lincheck.runConcurrentTest(interleavings * FACTOR, scenario);
    }

    /**
     * Runs one action on a new thread and the other on this one. Waits for both, and fails if either threw.
     *
     * @param shared an object from which all that both actions use can be reached
     */
    public static void run(Object shared, Runnable one, Runnable other) {
        published = shared;
        AtomicReference<Throwable> failure = new AtomicReference<>();
        Thread thread = new Thread(() -> {
            try {
                one.run();
            } catch (RuntimeException e) {
                failure.set(e);
            }
        });
        thread.start();
        other.run();
        try {
            thread.join();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        if (failure.get() != null) {
            throw new AssertionError(failure.get());
        }
    }

    /** In place of AssertJ, all of which the checker would have to instrument. */
    public static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new AssertionError(otherwise);
        }
    }
}
