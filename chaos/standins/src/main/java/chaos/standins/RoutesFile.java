package chaos.standins;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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

    public RoutesFile {
        if (token == null || routes == null || routes.isEmpty()) {
            throw new IllegalArgumentException("it needs a token and at least one route");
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
            return YAMLMapper.builder()
                    .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                    .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .build()
                    .readValue(file, RoutesFile.class);
        } catch (JacksonException e) {
            String line = e.getLocation() == null
                    ? ""
                    : ", near line " + e.getLocation().getLineNr();
            throw new IllegalStateException("Cannot read " + file + line + ": " + e.getOriginalMessage(), e);
        }
    }
}
