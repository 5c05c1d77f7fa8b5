package chaos.drills;

import static chaos.harness.Plan.Topic.LOAD;

import chaos.harness.Plan;

final class Shedding extends Drill {

    @Override
    protected Plan plan() {
        return drill(LOAD, "Slow requests pile up, to twice the cap on those in flight.")
                .scaled("The cap is 12 here, not 4,096.", "ballast.http.max-in-flight=12");
    }

    @Override
    Runnable inject(Stage stage) {
        return stage.send(40, stage.app.get("/drill/block?millis=600"));
    }
}
