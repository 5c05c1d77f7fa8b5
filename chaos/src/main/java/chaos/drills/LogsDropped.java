package chaos.drills;

import static chaos.harness.Plan.Topic.THREADS;

import chaos.harness.Plan;

final class LogsDropped extends Drill {

    @Override
    protected Plan plan() {
        return drill(THREADS, "Nobody reads stdout, while a route logs five lines a request.")
                .scaled("The queue holds 64 lines here, not 4,096.", "ballast.telemetry.log-queue=64");
    }

    @Override
    Runnable inject(Stage stage) {
        stage.app.log().stopReading();
        Runnable stop = stage.send(20, stage.app.get("/drill/logged"));
        return () -> {
            stage.app.log().resumeReading();
            stop.run();
        };
    }
}
