package chaos.drills;

import static chaos.harness.Plan.Topic.LEAKS;

import chaos.harness.Plan;

final class MemoryGrowing extends Drill {

    @Override
    protected Plan plan() {
        return drill(LEAKS, "A handler keeps most of the old generation's 256 MB.");
    }

    @Override
    Runnable inject(Stage stage) {
        hoard(stage, 190);
        return () -> hoard(stage, 0);
    }

    private static void hoard(Stage stage, int megabytes) {
        stage.run.send(stage.app.get("/drill/hoard?megabytes=" + megabytes));
    }
}
