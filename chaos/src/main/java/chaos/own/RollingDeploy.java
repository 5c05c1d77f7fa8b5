package chaos.own;

import static chaos.harness.Plan.Topic.LOAD;

import chaos.harness.Plan;
import chaos.harness.Run;
import chaos.harness.Scenario;
import chaos.harness.Team;
import chaos.rig.Balancer;
import chaos.rig.Instance;
import chaos.traffic.Traffic;
import java.util.List;

final class RollingDeploy extends Scenario {
    @Override
    protected Plan plan() {
        return story(
                        LOAD,
                        "Three instances behind HAProxy get SIGTERM and are replaced in turn, under calls to every route. None may fail.")
                .fixedBy("ballast.lifecycle.drain")
                .scaled("Health checks are 1 s apart, and the drain is 3 s.", "ballast.lifecycle.drain=3s")
                .withoutBefore();
    }

    @Override
    protected void play(Run run) {
        Team team = new Team(run);
        List<Instance> fleet = List.of(team.launch(), team.launch(), team.launch());
        fleet.forEach(team::warmUp);
        Balancer balancer = run.balance(fleet, "CHECK_EVERY=1s");
        Traffic callers = run.traffic("callers", 30, seconds(300), team.mix(balancer));
        for (Instance old : fleet) {
            Instance replacement = team.launch();
            run.mark("SIGTERM");
            old.child().signal("TERM");
            run.expect("instances still running after 45 s", old.child().awaitExit(seconds(45)) ? 0 : 1, NONE);
            balancer.register(fleet.indexOf(old), team.warmUp(replacement));
        }
        run.expect("failed requests", callers.stop().failed(), NONE);
    }
}
