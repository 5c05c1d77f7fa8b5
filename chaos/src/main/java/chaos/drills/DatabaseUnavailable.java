package chaos.drills;

import static chaos.harness.Plan.Topic.DATABASE;

import chaos.harness.Plan;

final class DatabaseUnavailable extends Drill {

    @Override
    protected Plan plan() {
        return drill(DATABASE, "Postgres stops answering, with its connections still open.");
    }

    @Override
    boolean needsDatabase() {
        return true;
    }

    @Override
    Runnable inject(Stage stage) {
        stage.postgres().freeze();
        return stage.postgres()::thaw;
    }
}
