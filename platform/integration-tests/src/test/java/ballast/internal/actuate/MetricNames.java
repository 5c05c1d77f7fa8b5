package ballast.internal.actuate;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Finds metric names that a scrape does not have. A query that uses one returns nothing, and never complains. */
final class MetricNames {

    private static final Path ROOT = Path.of("../..");

    // Strings, selectors, ranges, lists of labels, functions and operators: all of PromQL but the names.
    private static final String NOT_NAMES = "\"[^\"]*\"|\\{[^}]*}|\\[[^]]*]"
            + "|\\w+\\s+(by|without)\\s*\\([^)]*\\)|\\b(by|without|on|ignoring|group_left|group_right)\\s*\\([^)]*\\)"
            + "|\\w+\\s*\\(|\\b(and|or|unless|offset|bool)\\b";

    // Prometheus's own, and those of libraries that this service lacks. The tests in data-tests find those in a scrape.
    private final Set<String> known = new HashSet<>(Set.of(
            "up",
            "ALERTS",
            "ballast_database_available",
            "ballast_database_refused_total",
            "ballast_redis_factory_connected"));

    MetricNames(String scrape) {
        matches("(?m)^\\w+", scrape).forEach(known::add);
    }

    List<String> unknownInRepository() throws IOException {
        JsonNode rules = JsonMapper.shared().valueToTree(new Yaml().load(read("ops/prometheus/alerts.yml")));
        JsonNode dashboard = JsonMapper.shared().readTree(read("ops/grafana/dashboard.json"));
        known.addAll(rules.findValuesAsString("record"));

        List<String> unknown = new ArrayList<>();
        Stream.of(rules, dashboard)
                .flatMap(file -> file.findValuesAsString("expr").stream())
                .forEach(query -> unknown.addAll(unknownInQuery(query)));
        unknown.addAll(unknownInText(dashboard.toString()));
        unknown.addAll(unknownInText(read("docs/monitoring.md")));
        try (Stream<Path> runbooks = Files.list(ROOT.resolve("runbooks"))) {
            for (Path runbook : runbooks.filter(Files::isRegularFile).toList()) {
                unknown.addAll(unknownInText(Files.readString(runbook)));
            }
        }
        return unknown;
    }

    List<String> unknownInQuery(String query) {
        return matches("\\b[a-zA-Z][\\w:]*", query.replaceAll(NOT_NAMES, " "))
                .filter(name -> !known.contains(name))
                .toList();
    }

    /** In prose, a word is taken for a metric's name if it starts like one. */
    List<String> unknownInText(String text) {
        return matches("\\b[a-z][a-z0-9]*_\\w+", text)
                .filter(word -> !known.contains(word))
                .filter(word -> known.stream().anyMatch(name -> name.startsWith(word.replaceFirst("_.*", "_"))))
                .toList();
    }

    private static Stream<String> matches(String regex, String text) {
        return Pattern.compile(regex).matcher(text).results().map(MatchResult::group);
    }

    private static String read(String file) throws IOException {
        return Files.readString(ROOT.resolve(file));
    }
}
