package chaos.rig;

import ballast.testing.stubs.PostgresServer;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Adds chaos/database's routes and libraries to a build. No other run has them on its class path. */
public final class Database {

    public static final List<String> ROUTES = List.of("/drill/r2dbc", "/drill/jdbc");

    private static final Path TARGET = Path.of("chaos", "database", "target");

    private Database() {}

    public static List<String> classPath() throws IOException {
        List<String> entries = new ArrayList<>(
                List.of(Files.readString(TARGET.resolve("classpath.txt")).split(File.pathSeparator, -1)));
        entries.add(TARGET.resolve("database.jar").toString());
        return entries;
    }

    public static List<String> variables(PostgresServer server) {
        return List.of("CHAOS_R2DBC_URL=" + server.r2dbcUrl(), "CHAOS_JDBC_URL=" + server.jdbcUrl());
    }
}
