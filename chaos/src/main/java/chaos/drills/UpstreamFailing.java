package chaos.drills;

import static chaos.harness.Plan.Topic.UPSTREAMS;

import ballast.testing.stubs.Fault;
import chaos.harness.Plan;

final class UpstreamFailing extends Drill {

    @Override
    protected Plan plan() {
        return drill(UPSTREAMS, "An upstream answers every call with a 500.");
    }

    @Override
    Runnable inject(Stage stage) {
        stage.upstream.fault(Fault.status(500));
        return stage.upstream::heal;
    }
}
