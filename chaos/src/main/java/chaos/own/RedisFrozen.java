package chaos.own;

import static chaos.harness.Plan.Topic.REDIS;
import static java.util.stream.Collectors.toMap;

import ballast.testing.stubs.Sample;
import chaos.harness.Plan;
import chaos.harness.Run;
import chaos.harness.Scenario;
import chaos.harness.Team;
import chaos.rig.Instance;
import chaos.traffic.Traffic;
import java.util.Map;

final class RedisFrozen extends Scenario {
    @Override
    protected Plan plan() {
        return story(
                        REDIS,
                        "Redis stops answering while its connections stay open. Every route must be served all the same.")
                .fixedBy("Reach Redis through Caches, which treats its failures as misses.")
                .withoutBefore();
    }

    @Override
    protected void play(Run run) {
        Team team = new Team(run);
        Instance app = team.start();
        run.mark("Redis freezes");
        run.redis().freeze();
        Traffic probes = run.probes(app, seconds(4));
        Map<Sample, Traffic> calls = team.finiteRoutes().stream()
                .distinct()
                .collect(toMap(route -> route, route -> run.traffic("callers", 10, seconds(4), app.call(route))));
        calls.forEach((route, traffic) ->
                run.expect("failed calls to " + route, traffic.await().failed(), NONE));
        run.expect("failed probes", probes.await().failed(), NONE);
    }
}
