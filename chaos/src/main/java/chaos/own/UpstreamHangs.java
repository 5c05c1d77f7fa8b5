package chaos.own;

import static chaos.harness.Plan.Topic.UPSTREAMS;

import ballast.testing.stubs.Fault;
import ballast.testing.stubs.Sample;
import chaos.harness.Plan;
import chaos.harness.Run;
import chaos.harness.Scenario;
import chaos.harness.Team;
import chaos.rig.Instance;
import chaos.traffic.Traffic;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

final class UpstreamHangs extends Scenario {
    @Override
    protected Plan plan() {
        return story(UPSTREAMS, """
                Each upstream in turn stops answering. The routes that use it must answer 503 or 504, or fall back,
                before the balancer would give up. The others must not notice, and all must recover.
                """)
                .fixedBy("Make every call through Upstreams, which gives it a time-out and a breaker.")
                .withoutBefore();
    }

    @Override
    protected void play(Run run) {
        Team team = new Team(run);
        Instance app = team.start();
        team.upstreams().forEach((name, upstream) -> {
            List<Sample> users = team.routesUsing(app, upstream);
            run.note("routes that use " + name, users);
            run.mark(name + " hangs");
            upstream.fault(Fault.hang());
            run.redis().cli("FLUSHALL");
            Map<Sample, Traffic> calls = new LinkedHashMap<>();
            team.finiteRoutes()
                    .forEach(route -> calls.put(
                            route,
                            run.traffic(
                                    "callers", 5, seconds(4), app.call(route).within(seconds(60)))));
            calls.forEach((route, traffic) -> run.expect(
                    name + " hangs: wrong answers from " + route,
                    traffic.await()
                            .count(answer -> !answer.served() && !(users.contains(route) && answer.status() >= 503)),
                    NONE));

            run.mark(name + " recovers");
            upstream.heal();
            run.expect(
                    name + ": ms until every route is served again",
                    run.millisUntil(
                            seconds(30),
                            () -> users.stream()
                                    .allMatch(route -> run.send(app.call(route)).served())),
                    atMost(30_000));
        });
        run.expect("permits and connections still held", app.metrics().held(), NONE);
    }
}
