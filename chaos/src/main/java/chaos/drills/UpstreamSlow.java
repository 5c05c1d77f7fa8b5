package chaos.drills;

import static chaos.harness.Plan.Topic.UPSTREAMS;

import ballast.testing.stubs.Fault;
import chaos.harness.Plan;

final class UpstreamSlow extends Drill {

    @Override
    protected Plan plan() {
        return drill(UPSTREAMS, "An upstream takes 1.3 s, which is still within its time-out.");
    }

    @Override
    Runnable inject(Stage stage) {
        stage.upstream.fault(Fault.delay(millis(1300)));
        return stage.upstream::heal;
    }
}
