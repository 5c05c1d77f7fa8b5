package chaos.drills;

import static chaos.harness.Plan.Topic.LOAD;

import chaos.harness.Plan;

final class SlowCallers extends Drill {

    @Override
    protected Plan plan() {
        return drill(LOAD, "Callers start a body, and do not finish it in time.")
                .scaled("A body gets 1 s here, not 20 s.", "ballast.http.body-timeout=1s");
    }

    @Override
    Runnable inject(Stage stage) {
        return stage.send(4, stage.app.post("/drill/upload", named("Grace")).uploadingFor(seconds(3)));
    }
}
