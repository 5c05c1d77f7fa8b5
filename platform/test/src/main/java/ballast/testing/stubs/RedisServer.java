package ballast.testing.stubs;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A real {@code redis-server} on loopback, with nothing persisted. */
public final class RedisServer implements AutoCloseable {

    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final String LOG = "redis.log";

    private Listener listener;
    private final List<String> extraArguments;
    private final Path directory;
    private Child child;

    private RedisServer(Listener listener, List<String> extraArguments) throws IOException {
        this.listener = listener;
        this.extraArguments = extraArguments;
        this.directory = Files.createTempDirectory("redis");
        directory.toFile().deleteOnExit();
        directory.resolve(LOG).toFile().deleteOnExit();
        this.child = launch();
    }

    /** Extra arguments, such as {@code "--requirepass", "secret"}, override the defaults. */
    public static RedisServer start(String... extraArguments) {
        return startAt(Listener.LOOPBACK.host(), Listener.freePort(), extraArguments);
    }

    public static RedisServer startAt(String host, int port, String... extraArguments) {
        try {
            return new RedisServer(Listener.at(host, port), List.of(extraArguments));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Child launch() {
        List<String> command = new ArrayList<>(List.of("redis-server", "--bind", listener.host()));
        command.addAll(List.of("--port", Integer.toString(port()), "--save", "", "--dir", directory.toString()));
        command.addAll(extraArguments);
        Path log = directory.resolve(LOG);
        Child started = Child.start(
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()));
        if (!started.await(PATIENCE, () -> Scratch.read(log).contains("Ready to accept connections"))) {
            started.close();
            throw new IllegalStateException("redis-server did not start:\n" + Scratch.read(log));
        }
        return started;
    }

    public int port() {
        return listener.port();
    }

    public String url() {
        return "redis://" + listener.host() + ":" + port();
    }

    /** Runs {@code redis-cli} against this server and returns what it printed. */
    public String cli(String... arguments) {
        List<String> command = new ArrayList<>(List.of("redis-cli", "-h", listener.host()));
        command.addAll(List.of("-p", Integer.toString(port())));
        command.addAll(List.of(arguments));
        return Child.output(command, PATIENCE);
    }

    /** Connections stay open and the kernel still acknowledges packets, but nothing answers. */
    public void freeze() {
        child.signal("STOP");
    }

    public void thaw() {
        child.signal("CONT");
    }

    /** Hands this address to a new primary, and becomes its replica. Open connections stay with this server. */
    public RedisServer failOver() {
        int address = moveAside();
        RedisServer primary = startAt(listener.host(), address);
        cli("REPLICAOF", listener.host(), Integer.toString(address));
        return primary;
    }

    /** Frees this server's port, which it returns, and keeps its open connections. */
    public int moveAside() {
        int address = port();
        int aside = Listener.freePort();
        cli("CONFIG", "SET", "port", Integer.toString(aside));
        listener = Listener.at(listener.host(), aside);
        return address;
    }

    public void kill() {
        child.close();
    }

    /** Comes back empty, on the same port. */
    public void restart() {
        kill();
        child = launch();
    }

    @Override
    public void close() {
        kill();
        Scratch.delete(directory);
    }
}
