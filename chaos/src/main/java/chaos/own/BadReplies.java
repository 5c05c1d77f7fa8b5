package chaos.own;

import static chaos.harness.Plan.Topic.UPSTREAMS;

import ballast.testing.stubs.Fault;
import ballast.testing.stubs.Sample;
import chaos.harness.Plan;
import chaos.harness.Run;
import chaos.harness.Scenario;
import chaos.harness.Team;
import chaos.rig.Instance;
import chaos.traffic.Answer;
import java.util.Map;
import java.util.TreeMap;

final class BadReplies extends Scenario {
    @Override
    protected Plan plan() {
        return story(UPSTREAMS, """
                Each upstream in turn sends an empty 500, a redirect and half a body. A route that uses it may answer
                502, abort its stream or fall back. It may not answer 500, hang, or answer an empty 200.
                """)
                .fixedBy("Let an upstream's error through, or replace it with a real fallback.")
                .withoutBefore();
    }

    @Override
    protected void play(Run run) {
        Team team = new Team(run);
        Instance app = team.start();
        Map<String, Fault> faults = new TreeMap<>(Map.of(
                "an empty 500",
                Fault.status(500),
                "a redirect",
                Fault.redirect("/elsewhere"),
                "half a body",
                Fault.cutMidBody()));
        team.upstreams().forEach((name, upstream) -> {
            run.mark(name);
            for (Sample route : team.routesUsing(app, upstream)) {
                boolean hasBody = run.send(app.call(route)).bytes() > 0;
                faults.forEach((what, fault) -> {
                    upstream.fault(fault);
                    Answer answer = team.uncached(app.call(route));
                    upstream.heal();
                    boolean wrong = answer.status() == 500
                            || answer.status() == Answer.TIMED_OUT
                            || (answer.served() && hasBody && answer.bytes() == 0);
                    run.expect("%s from %s: wrong answers from %s".formatted(what, name, route), wrong ? 1 : 0, NONE);
                    // Keeps the breaker closed, so that the next fault gets through.
                    run.burst("callers", 5, _ -> app.call(route)).await();
                });
            }
        });
        run.expect("permits and connections still held", app.metrics().held(), NONE);
    }
}
