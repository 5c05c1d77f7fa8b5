package ballast.testing.stubs;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A real Postgres on loopback, with nothing kept. Its user and its database are {@code postgres}, with no password. */
public final class PostgresServer implements AutoCloseable {

    private static final Duration PATIENCE = Duration.ofSeconds(60);

    // Postgres refuses to run as root, which CI often is.
    private static final boolean ROOT = System.getProperty("user.name").equals("root");
    private static final String NOBODY = "65534";

    private final int port = Listener.freePort();
    private final Path server = findServer();
    private final Path directory = Files.createTempDirectory("postgres");
    private final Path data = directory.resolve("data");
    private Child child;

    private PostgresServer() throws IOException {
        if (ROOT) {
            Files.setAttribute(directory, "unix:uid", Integer.parseInt(NOBODY));
        }
        String output = Child.output(
                command("initdb", "-D", data.toString(), "-U", "postgres", "-A", "trust", "--no-sync", "--no-locale"),
                PATIENCE);
        if (!Files.exists(data.resolve("PG_VERSION"))) {
            throw new IllegalStateException("initdb failed:\n" + output);
        }
        child = launch();
    }

    public static PostgresServer start() {
        try {
            return new PostgresServer();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Child launch() {
        Path log = directory.resolve("postgres.log");
        ProcessBuilder process = new ProcessBuilder(command(
                "postgres", "-D", data.toString(), "-h", "127.0.0.1", "-p", Integer.toString(port), "-k", "", "-F"));
        // On macOS it does not start without a locale.
        process.environment().put("LC_ALL", "C");
        Child started = Child.start(process.redirectErrorStream(true).redirectOutput(log.toFile()));
        if (!started.await(PATIENCE, () -> Scratch.read(log).contains("ready to accept connections"))) {
            started.close();
            throw new IllegalStateException("postgres did not start:\n" + Scratch.read(log));
        }
        return started;
    }

    public String jdbcUrl() {
        return "jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=postgres";
    }

    public String r2dbcUrl() {
        return "r2dbc:postgresql://postgres@127.0.0.1:" + port + "/postgres";
    }

    /** Runs {@code psql} against this server and returns the rows that it printed. */
    public String sql(String statements) {
        String url = "postgresql://postgres@127.0.0.1:" + port + "/postgres";
        return Child.output(
                List.of(server.resolveSibling("psql").toString(), "-XqAt", "-c", statements, url), PATIENCE);
    }

    /** Connections stay open and the kernel still accepts new ones, but nothing answers. */
    public void freeze() {
        child.signal("STOP");
        child.signalDescendants("STOP", _ -> true);
    }

    /** Open connections never answer again, and new ones work, as after a failover whose old primary has vanished. */
    public void freezeOpenConnections() {
        List<String> backends = sql("select pid from pg_stat_activity where client_port is not null")
                .lines()
                .toList();
        child.signalDescendants("STOP", process -> backends.contains(Long.toString(process.pid())));
    }

    public void thaw() {
        child.signalDescendants("CONT", _ -> true);
        child.signal("CONT");
    }

    /** Postgres's immediate shutdown, which unlike SIGKILL frees its shared memory. */
    public void kill() {
        if (child.process().isAlive()) {
            thaw();
            child.signal("QUIT");
            child.awaitExit(PATIENCE);
        }
        child.close();
    }

    /** Comes back with its data, on the same port. */
    public void restart() {
        kill();
        child = launch();
    }

    @Override
    public void close() {
        kill();
        Scratch.delete(directory);
    }

    private List<String> command(String program, String... arguments) {
        List<String> command = new ArrayList<>();
        if (ROOT) {
            command.addAll(List.of("setpriv", "--reuid", NOBODY, "--regid", NOBODY, "--clear-groups"));
        }
        command.add(server.resolveSibling(program).toString());
        command.addAll(List.of(arguments));
        return command;
    }

    /** Debian and Homebrew keep the server's programs off the PATH. ops/dev looks in the same places. */
    private static Path findServer() throws IOException {
        Stream<File> onPath = Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .map(File::new);
        Stream<File> packaged = Stream.of("/usr/lib/postgresql", "/opt/homebrew/opt", "/usr/local/opt")
                .map(folder -> new File(folder).listFiles())
                .flatMap(versions -> versions == null ? Stream.empty() : Stream.of(versions))
                .sorted(Comparator.reverseOrder())
                .map(version -> new File(version, "bin"));
        return Stream.concat(onPath, packaged)
                .map(folder -> new File(folder, "postgres"))
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("Cannot find postgres. Install it, or let ops/dev do so."))
                .toPath()
                .toRealPath();
    }
}
