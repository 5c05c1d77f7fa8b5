package chaos.drills;

import static chaos.harness.Plan.Topic.THREADS;

import chaos.harness.Plan;

final class LoopStalled extends Drill {

    @Override
    protected Plan plan() {
        return drill(
                        THREADS,
                        "Every 8 s, a handler blocks its request loop for 7 s. Moving it is turned off, as if it were a filter.")
                .with("ballast.threads.offload-blocking-routes=false");
    }

    @Override
    Runnable inject(Stage stage) {
        return stage.send(1 / 8.0, stage.app.get("/drill/block-the-loop?millis=7000"));
    }
}
