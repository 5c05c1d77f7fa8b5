package chaos.drills;

import static chaos.harness.Plan.Topic.LOAD;

import chaos.harness.Plan;

final class SlowReplies extends Drill {

    @Override
    protected Plan plan() {
        return drill(LOAD, "One route waits 1.5 s for a blocking library.");
    }

    @Override
    Runnable inject(Stage stage) {
        return stage.send(5, stage.app.get("/drill/block?millis=1500"));
    }
}
