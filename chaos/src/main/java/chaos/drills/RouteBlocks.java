package chaos.drills;

import static chaos.harness.Plan.Topic.THREADS;

import chaos.harness.Plan;

final class RouteBlocks extends Drill {

    @Override
    protected Plan plan() {
        return drill(THREADS, "A handler blocks its request loop for 300 ms, twice a second.");
    }

    @Override
    Runnable inject(Stage stage) {
        Runnable stop = stage.send(2, stage.app.get("/drill/block-the-loop?millis=300"));
        return () -> {
            stop.run();
            stage.restart();
        };
    }
}
