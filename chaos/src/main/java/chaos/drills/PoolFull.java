package chaos.drills;

import static chaos.harness.Plan.Topic.THREADS;

import chaos.harness.Plan;

final class PoolFull extends Drill {

    @Override
    protected Plan plan() {
        return drill(THREADS, "Blocking calls arrive faster than their pool can run them.")
                .scaled(
                        "The pool has 4 threads and 2 queue slots here, not 200 and 500.",
                        "ballast.threads.blocking-threads=4",
                        "ballast.threads.blocking-queue=2");
    }

    @Override
    Runnable inject(Stage stage) {
        return stage.send(20, stage.app.get("/drill/block?millis=500"));
    }
}
