package ballast.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** The guide's code blocks, as an application that can be started. */
final class Snippets {
    static final Path FOLDER = Path.of("target/guide");

    /** The guide leaves imports to the reader's IDE. */
    private static final String IMPORTS = """
            ballast ballast.testing ballast.testing.stubs java.nio.file java.time org.slf4j reactor.core.publisher
            reactor.core.scheduler org.junit.jupiter.api org.junit.jupiter.api.extension
            ~beans.factory.annotation ~boot.autoconfigure ~context.annotation ~http ~security.access.prepost
            ~security.config ~security.config.web.server ~security.core.annotation
            ~web.bind.annotation ~web.cors ~web.cors.reactive ~web.reactive.function.client ~web.server
            ~web.service.annotation ~web.service.registry
            """;

    private static final String UNAMBIGUOUS = """
            import org.springframework.http.MediaType;
            import org.springframework.web.cors.reactive.CorsConfigurationSource;
            """;

    private Snippets() {}

    /** A loader of the classes, among them {@code guide.App}, and of guide.yml. */
    static ClassLoader compile() throws IOException {
        Files.createDirectories(FOLDER);
        String source = Stream.of(
                        IMPORTS.replace("~", "org.springframework.").strip().split("\\s+"))
                .map(name -> "import " + name + ".*;\n")
                .collect(joining("", "package guide;\n" + UNAMBIGUOUS, "@SpringBootApplication class App {}\n"));
        Path file = Files.writeString(FOLDER.resolve("App.java"), source + String.join("", blocks("java")));
        Map<Boolean, String> yaml = blocks("yaml").stream()
                .collect(Collectors.partitioningBy(block -> block.startsWith("# routes.yml"), joining()));
        Files.writeString(FOLDER.resolve("routes.yml"), yaml.get(true));
        Files.writeString(FOLDER.resolve("guide.yml"), yaml.get(false));

        ByteArrayOutputStream complaints = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler()
                .run(null, null, complaints, "-parameters", "-proc:none", "-d", FOLDER.toString(), file.toString());
        assertThat(status).as(complaints.toString(UTF_8)).isZero();
        return new URLClassLoader(new URL[] {FOLDER.toUri().toURL()}, Snippets.class.getClassLoader());
    }

    static List<String> blocks(String language) throws IOException {
        return Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Path.of("../../docs/guide.md")))
                .results()
                .map(block -> block.group(1))
                .toList();
    }
}
