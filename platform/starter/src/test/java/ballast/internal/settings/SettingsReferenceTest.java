package ballast.internal.settings;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** Keeps docs/settings-reference.md equal to what the compiler has read from the settings records. */
class SettingsReferenceTest {
    private static final Path METADATA = Path.of("target/classes/META-INF");
    private static final String HEAD = """
            # Settings reference

            Generated from the records in `ballast.internal.settings`, which IDEs also read. Each name follows `ballast.`.

            | Name | Default | Meaning, and the reason for the default |
            |---|---|---|
            """;

    @Test
    void theReferenceIsCurrent() throws IOException {
        String page = Stream.concat(
                        rows("spring-configuration-metadata.json", ""),
                        rows(
                                "spring/configuration-metadata/" + UpstreamSettings.class.getName() + ".json",
                                "ballast.upstreams.NAME."))
                .sorted()
                .collect(joining("", HEAD, ""));
        Path fresh = Files.writeString(Path.of("target/settings-reference.md"), page);

        assertThat(Path.of("../../docs/settings-reference.md"))
                .as("To update it, copy %s", fresh.toAbsolutePath())
                .hasContent(page);
    }

    private static Stream<String> rows(String file, String prefix) {
        return JsonMapper.shared()
                .readTree(METADATA.resolve(file))
                .path("properties")
                .valueStream()
                .filter(setting -> (prefix + setting.path("name").asString()).startsWith("ballast."))
                .map(setting -> "| `%s` | %s | %s |\n"
                        .formatted(
                                (prefix + setting.path("name").asString()).substring("ballast.".length()),
                                setting.path("defaultValue").asString(""),
                                setting.required("description").asString()));
    }
}
