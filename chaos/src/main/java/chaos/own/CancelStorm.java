package chaos.own;

import static chaos.harness.Plan.Topic.LEAKS;

import ballast.testing.stubs.Fault;
import ballast.testing.stubs.Sample;
import chaos.harness.Plan;
import chaos.harness.Run;
import chaos.harness.Scenario;
import chaos.harness.Team;
import chaos.rig.Instance;
import java.util.Random;

final class CancelStorm extends Scenario {
    @Override
    protected Plan plan() {
        return story(
                        LEAKS,
                        "On each route, 400 callers hang up at random moments. Each must give back all that it held.")
                .fixedBy(
                        "Return the publisher to Spring, and never subscribe to it by hand, so that a hang-up cancels it.")
                .with("-Dio.netty.leakDetection.level=paranoid", "-Dio.netty.leakDetection.targetRecords=0")
                .withoutBefore();
    }

    @Override
    protected void play(Run run) {
        Team team = new Team(run);
        Instance app = team.start();
        team.upstreams().values().forEach(upstream -> upstream.fault(Fault.delay(millis(40))));
        Random random = new Random(1);
        for (Sample route : team.routes()) {
            run.mark(route.toString());
            run.traffic("callers", 200, seconds(2), _ -> app.call(route).within(millis(1 + random.nextInt(90))))
                    .await();
            run.expect(
                    route + ": ms until all is given back",
                    run.millisUntil(seconds(10), () -> app.metrics().held() == 0),
                    atMost(10_000));
        }
        run.expect("leak reports", app.log().lines("LEAK:").size(), NONE);
        run.expect(
                "hang-ups counted as 500",
                app.metrics().total("http_server_requests_seconds_count", "status=500"),
                NONE);
    }
}
