package chaos.drills;

import static chaos.harness.Plan.Topic.THREADS;

import chaos.harness.Plan;

final class LoopStalled extends Drill {

    @Override
    protected Plan plan() {
        return drill(THREADS, "Every 8 s, a handler blocks its request loop for 7 s.");
    }

    @Override
    Runnable inject(Stage stage) {
        return stage.send(1 / 8.0, stage.app.get("/drill/block-the-loop?millis=7000"));
    }
}
