package ballast.internal.cache;

import static org.assertj.core.api.Assertions.assertThat;

import ballast.testing.stubs.RedisServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The Redis user that docs/settings.md tells teams to make: orders, for an application of that name. */
final class DocumentedAcl {

    private static final String COMMAND = "ACL SETUSER ";

    private DocumentedAcl() {}

    /** As arguments to redis-server, separated by spaces. */
    static String user(String password) {
        try (Stream<String> page = Files.lines(Path.of("../../docs/settings.md"))) {
            String rule =
                    page.filter(line -> line.startsWith(COMMAND)).findFirst().orElseThrow();
            return rule.replace(COMMAND, "--user ").replace("PASSWORD", password);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Redis records even the refusals that the client ignores. A subcommand that it does not know is an ERR. */
    static void assertNothingRefused(RedisServer server) {
        assertThat(server.cli("ACL", "LOG")).isEmpty();
        assertThat(server.cli("INFO", "errorstats")).doesNotContain("errorstat_ERR");
    }
}
