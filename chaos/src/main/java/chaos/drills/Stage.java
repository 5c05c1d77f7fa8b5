package chaos.drills;

import ballast.testing.stubs.Child;
import ballast.testing.stubs.Directory;
import ballast.testing.stubs.PostgresServer;
import ballast.testing.stubs.Stub;
import chaos.harness.Bound;
import chaos.harness.Run;
import chaos.harness.Team;
import chaos.rig.Build;
import chaos.rig.Database;
import chaos.rig.Instance;
import chaos.traffic.Call;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Healthy instances of the service itself under light traffic, with Prometheus watching. Faults go to the first. */
final class Stage {

    static final String APPLICATION = "drill";

    /** Several times what the slowest alert needs, even on a busy machine. */
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private static final Bound IN_TIME = new Bound(0, (double) PATIENCE.toMillis());

    /** Outlasts a held fault. */
    private static final Duration TRAFFIC = Duration.ofHours(1);

    final Run run;
    final Instance app;
    final Prometheus prometheus;

    /** The first instance's upstream named "other", which most of the traffic calls. */
    final Stub upstream;

    private final @Nullable PostgresServer postgres;

    Stage(Run run, int instances, boolean withDatabase) throws IOException {
        this.run = run;
        postgres = withDatabase ? run.own(PostgresServer.start()) : null;
        upstream = run.own(Directory.start());
        Team team = new Team(run);
        app = launch(team, upstream);
        List<Instance> fleet = new ArrayList<>(List.of(app));
        while (fleet.size() < instances) {
            fleet.add(launch(team, run.directory()));
        }
        for (Instance instance : fleet) {
            team.warmUp(instance);
            run.send(instance.get("/drill/upstream"));
        }
        prometheus = new Prometheus(run, fleet, APPLICATION);
        for (Instance instance : fleet) {
            run.traffic("callers", 15, TRAFFIC, instance.get("/drill/upstream"));
            run.traffic("cached reads", 5, TRAFFIC, instance.get("/drill/cached"));
            run.traffic("the service's own routes", 3, TRAFFIC, team.mix(instance));
            if (withDatabase) {
                Database.ROUTES.forEach(route -> run.traffic("queries", 5, TRAFFIC, instance.get(route)));
            }
        }
        String scraped = "count(count_over_time(ballast_requests_active[1m]) >= 3) == " + instances;
        // With windows this short, a cold start can pass for a fault.
        run.require(
                "ms until scraped, with no alert",
                run.millisUntil(PATIENCE, () -> prometheus.hasData(scraped) && !prometheus.hasData("ALERTS")),
                IN_TIME);
    }

    private Instance launch(Team team, Stub upstream, String... more) throws IOException {
        List<String> jars = List.of();
        List<String> options = new ArrayList<>(
                List.of("spring.application.name=" + APPLICATION, "ballast.upstreams.other.url=" + upstream.url()));
        options.addAll(List.of(more));
        if (postgres != null) {
            jars = Database.classPath();
            options.addAll(Database.variables(postgres));
        }
        return team.launch(Build.serviceWithFaults(jars), options.toArray(String[]::new));
    }

    PostgresServer postgres() {
        return Objects.requireNonNull(postgres, "This drill has no database");
    }

    /** Replaces the first instance with a new one on the same ports, as a deploy would. */
    void restart() {
        app.close();
        try {
            launch(
                            new Team(run),
                            upstream,
                            "SERVER_PORT=" + app.port(),
                            "MANAGEMENT_SERVER_PORT=" + app.management().port())
                    .awaitReady();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends these calls until the result is run. */
    Runnable send(double perSecond, Call call) {
        return run.traffic("the fault's calls", perSecond, TRAFFIC, call)::stop;
    }

    void expectSoon(String what, BooleanSupplier condition) {
        run.expect("ms until " + what, run.millisUntil(PATIENCE, condition), IN_TIME);
    }

    /** What the runbooks' commands expect to be set. */
    String exports() {
        return "export INSTANCE=127.0.0.1:" + app.management().port() + " PROMETHEUS=" + prometheus.url();
    }

    String shell(String command) {
        return Child.output(List.of("bash", "-c", exports() + "\n" + command), PATIENCE);
    }
}
