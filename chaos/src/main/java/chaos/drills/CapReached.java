package chaos.drills;

import static chaos.harness.Plan.Topic.LEAKS;

import chaos.harness.Plan;

final class CapReached extends Drill {

    @Override
    protected Plan plan() {
        return drill(LEAKS, "More large bodies arrive at once than their budget holds.")
                .scaled("The budget is 1 MB here, not an eighth of the heap.", "ballast.http.body-memory=1MB");
    }

    @Override
    Runnable inject(Stage stage) {
        String body = "{\"lastName\":\"" + "x".repeat(300_000) + "\"}";
        return stage.send(4, stage.app.post("/drill/upload", body).uploadingFor(seconds(2)));
    }
}
