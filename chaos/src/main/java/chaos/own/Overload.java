package chaos.own;

import static chaos.harness.Plan.Topic.LOAD;

import ballast.testing.stubs.Fault;
import ballast.testing.stubs.Sample;
import chaos.harness.Plan;
import chaos.harness.Run;
import chaos.harness.Scenario;
import chaos.harness.Team;
import chaos.rig.Instance;
import chaos.traffic.Answers;
import chaos.traffic.Call;
import chaos.traffic.Traffic;

final class Overload extends Scenario {
    /** What the harness can send beside the service on two cores. */
    private static final int MOST_PER_SECOND = 600;

    @Override
    protected Plan plan() {
        return story(LOAD, """
                The upstreams are slowed to 100 calls a second, and each route in turn gets three times what it can
                serve, up to 600 a second. It must go on serving, refuse the rest with a 503, and recover.
                """).fixedBy("ballast.overload.shedding").withoutBefore();
    }

    @Override
    protected void play(Run run) {
        Team team = new Team(run);
        Instance app = team.start();
        team.upstreams().values().forEach(upstream -> upstream.fault(Fault.queue(4, millis(40))));
        for (Sample route : team.finiteRoutes()) {
            team.warmUp(app, route);
            Call call = app.call(route);
            double capacity = Math.min(run.capacity(call, 6), MOST_PER_SECOND);
            run.traffic("callers", capacity / 2, seconds(2), call).await();

            run.mark(route.toString());
            Traffic probes = run.probes(app, seconds(6));
            Answers steady = run.traffic("callers", Math.min(3 * capacity, MOST_PER_SECOND), seconds(6), call)
                    .await();
            // Under the catalogue's 90, since the cost of refusing is not taken off.
            run.expect(route + ": goodput in percent of capacity", 100 * steady.served() / (6 * capacity), atLeast(80));
            run.expect(route + ": neither served nor refused", steady.failed() - steady.withStatus(503), NONE);
            run.expect(route + ": failed probes", probes.await().failed(), NONE);
            run.note(
                    route + ": refused",
                    steady.failed() > 0 ? steady.withStatus(503) : "none, so it was never overloaded");
            run.note(route + ": p99 ms", steady.percentile(99));
            run.pause(seconds(2));
            run.expect(
                    route + ": failed calls 2 s afterwards",
                    run.burst("callers", 3, _ -> call).await().failed(),
                    NONE);
        }
    }
}
