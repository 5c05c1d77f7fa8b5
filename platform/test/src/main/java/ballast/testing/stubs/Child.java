package ballast.testing.stubs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A child process that never outlives this JVM's orderly exit, Ctrl-C included. */
public final class Child implements AutoCloseable {

    private static final Set<Child> running = ConcurrentHashMap.newKeySet();
    private static boolean exiting;

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(Child::closeAll));
    }

    private final Process process;

    private Child(Process process) {
        this.process = process;
    }

    public static synchronized Child start(ProcessBuilder builder) {
        if (exiting) {
            throw new IllegalStateException("The JVM is exiting");
        }
        try {
            Child child = new Child(builder.start());
            running.add(child);
            return child;
        } catch (IOException e) {
            String program = builder.command().getFirst();
            throw new UncheckedIOException("Cannot run " + program + ". Install it, or let ops/dev do so.", e);
        }
    }

    /** Runs a command that ends by itself, and returns what it printed. */
    public static String output(List<String> command, Duration limit) {
        try (Child child = start(new ProcessBuilder(command).redirectErrorStream(true))) {
            child.process
                    .onExit()
                    .orTimeout(limit.toMillis(), TimeUnit.MILLISECONDS)
                    .exceptionally(_ -> {
                        child.process.destroyForcibly();
                        return child.process;
                    });
            return new String(child.process.getInputStream().readAllBytes(), UTF_8).strip();
        } catch (IOException e) {
            throw new UncheckedIOException("No complete output from " + command, e);
        }
    }

    private static synchronized void closeAll() {
        exiting = true;
        running.forEach(Child::close);
    }

    public Process process() {
        return process;
    }

    /** Whether the condition came true before the process ended or the time ran out. */
    public boolean await(Duration limit, BooleanSupplier condition) {
        long end = System.nanoTime() + limit.toNanos();
        while (!condition.getAsBoolean()) {
            if (awaitExit(Duration.ofMillis(50)) || System.nanoTime() - end > 0) {
                return false;
            }
        }
        return true;
    }

    public boolean awaitExit(Duration limit) {
        try {
            return process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting for process " + process.pid(), e);
        }
    }

    /** Sends a signal such as {@code STOP}, {@code CONT} or {@code TERM}. */
    public void signal(String name) {
        String complaint = kill(name, Stream.of(process.toHandle()));
        if (!complaint.isEmpty()) {
            throw new IllegalStateException("Cannot send SIG" + name + ": " + complaint);
        }
    }

    /** One that has ended meanwhile is no error. */
    void signalDescendants(String name, Predicate<ProcessHandle> chosen) {
        kill(name, process.descendants().filter(chosen));
    }

    private static String kill(String signal, Stream<ProcessHandle> targets) {
        // The shell's own kill, since slim images have no kill program.
        Stream<String> command = Stream.of("sh", "-c", "kill -s \"$0\" \"$@\"", signal);
        return output(
                Stream.concat(command, targets.map(target -> Long.toString(target.pid())))
                        .toList(),
                Duration.ofSeconds(10));
    }

    /** SIGKILL, which also ends a frozen process, and its frozen descendants. */
    @Override
    public void close() {
        List<ProcessHandle> descendants =
                process.isAlive() ? process.descendants().toList() : List.of();
        process.destroyForcibly()
                .onExit()
                .completeOnTimeout(process, 10, SECONDS)
                .join();
        descendants.forEach(ProcessHandle::destroyForcibly);
        running.remove(this);
    }
}
