package chaos.drills;

import static chaos.harness.Plan.Topic.LOAD;

import ballast.testing.stubs.Fault;
import chaos.harness.Plan;

final class InstanceHot extends Drill {

    @Override
    protected Plan plan() {
        return drill(LOAD, "One instance of two has a slow path to an upstream.");
    }

    @Override
    int instances() {
        return 2;
    }

    @Override
    Runnable inject(Stage stage) {
        stage.upstream.fault(Fault.delay(millis(400)));
        return stage.upstream::heal;
    }
}
