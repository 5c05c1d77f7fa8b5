package ballast.testing.stubs;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.dataformat.yaml.YAMLMapper;

/**
 * What a team says of its service in routes.yml.
 *
 * @param token the claims of the token {@code demo}
 * @param upstreams each one's replies. The first that matches is sent.
 * @param settings anything else that the service needs in order to start
 */
public record RoutesFile(
        Map<String, Object> token,
        List<Sample> routes,
        Map<String, List<Sample>> upstreams,
        Map<String, String> settings) {

    private static final String NEEDS = "it needs a token and at least one route";
    // Text copied from a web page has these where YAML needs a space, and YAML takes them for part of a name.
    private static final Pattern NO_BREAK_SPACE = Pattern.compile("(?m)^([ -]*|[^#\"'\\r\\n]*:)\\xA0");
    private static final YAMLMapper YAML = YAMLMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            // A name with no value is empty, and a dash with nothing after it is no entry.
            .withConfigOverride(Map.class, map -> map.setNullHandling(JsonSetter.Value.forContentNulls(Nulls.AS_EMPTY)))
            .withConfigOverride(List.class, list -> list.setNullHandling(JsonSetter.Value.forContentNulls(Nulls.SKIP)))
            .build();

    public RoutesFile {
        if (token == null || routes == null || routes.isEmpty()) {
            throw new IllegalArgumentException(NEEDS);
        }
        upstreams = Objects.requireNonNullElse(upstreams, Map.of());
        settings = Objects.requireNonNullElse(settings, Map.of());
    }

    /** Those whose replies end, and so can be counted and timed. */
    public List<Sample> finiteRoutes() {
        return routes.stream().filter(Sample::ends).toList();
    }

    /** Tests run in the service's folder, and everything else in the one above. */
    public static RoutesFile load() {
        Path here = Path.of("routes.yml");
        return load(Files.exists(here) ? here : Path.of("service", "routes.yml"));
    }

    public static RoutesFile load(Path file) {
        try {
            String text = Files.readString(file);
            Matcher pasted = NO_BREAK_SPACE.matcher(text);
            if (pasted.find()) {
                throw new IllegalStateException("Cannot read %s: line %d has a no-break space. Type a plain one."
                        .formatted(file, text.substring(0, pasted.end()).lines().count()));
            }
            if (YAML.readTree(text).isEmpty()) {
                throw new IllegalStateException("Cannot read " + file + ": " + NEEDS);
            }
            return YAML.readValue(text, RoutesFile.class);
        } catch (IOException e) {
            throw new IllegalStateException("Cannot read " + file + " as UTF-8 text: " + e, e);
        } catch (JacksonException e) {
            String line = e.getLocation() == null
                    ? ""
                    : ", near line " + e.getLocation().getLineNr();
            throw new IllegalStateException("Cannot read " + file + line + ": " + e.getOriginalMessage(), e);
        }
    }
}
