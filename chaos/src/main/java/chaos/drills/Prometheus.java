package chaos.drills;

import static java.nio.charset.StandardCharsets.UTF_8;

import ballast.testing.stubs.Child;
import ballast.testing.stubs.Listener;
import chaos.rig.Instance;
import chaos.rig.Rig;
import chaos.traffic.Answer;
import chaos.traffic.Endpoint;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A real Prometheus on the shipped configuration and rules, with their times shortened. */
final class Prometheus extends Endpoint {

    private final Rig rig;

    Prometheus(Rig rig, List<Instance> fleet, String application) throws IOException {
        super(Listener.freePort());
        this.rig = rig;
        // A new folder, so that no sample of an earlier run is in a window.
        Path folder = Files.createTempDirectory(rig.logs(), "prometheus");
        Path config = Files.writeString(
                folder.resolve("prometheus.yml"),
                Files.readString(Path.of("ops/prometheus/prometheus.yml"))
                        .replaceAll("_interval: .*", "_interval: 1s"));
        Files.writeString(folder.resolve("alerts.yml"), Rules.in(Path.of("")).shortened());
        List<String> targets = fleet.stream()
                .map(instance -> "127.0.0.1:" + instance.management().port())
                .toList();
        JsonMapper.shared()
                .writeValue(
                        folder.resolve("targets.json"),
                        List.of(Map.of("targets", targets, "labels", Map.of("application", application))));

        Path log = rig.logs().resolve("prometheus.log");
        Child child = rig.own(Child.start(new ProcessBuilder(
                        "prometheus",
                        "--config.file=" + config,
                        "--storage.tsdb.path=" + folder.resolve("data"),
                        "--web.listen-address=127.0.0.1:" + port())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())));
        if (!child.await(
                Duration.ofSeconds(60), () -> rig.send(anonymous("/-/ready")).served())) {
            throw new IllegalStateException("Prometheus did not start. Its log is " + log);
        }
    }

    /** Whether the query gives at least one number. */
    boolean hasData(String query) {
        return query(query)
                .valueStream()
                .anyMatch(series -> !series.at("/value/1").asString().equals("NaN"));
    }

    Set<String> firing() {
        return new TreeSet<>(query("ALERTS{alertstate='firing'}").findValuesAsString("alertname"));
    }

    private JsonNode query(String query) {
        Answer answer = rig.send(anonymous("/api/v1/query?query=" + URLEncoder.encode(query, UTF_8)));
        if (!answer.served()) {
            throw new IllegalStateException("Prometheus did not answer " + query + ": " + answer.body());
        }
        return JsonMapper.shared().readTree(answer.body()).at("/data/result");
    }
}
