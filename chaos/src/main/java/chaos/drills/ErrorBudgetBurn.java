package chaos.drills;

import static chaos.harness.Plan.Topic.LOAD;

import chaos.harness.Plan;

final class ErrorBudgetBurn extends Drill {

    @Override
    protected Plan plan() {
        return drill(LOAD, "A bug fails every call to one route.");
    }

    @Override
    Runnable inject(Stage stage) {
        return stage.send(5, stage.app.get("/drill/bug"));
    }
}
