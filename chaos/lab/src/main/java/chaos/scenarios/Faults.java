package chaos.scenarios;

import ballast.testing.stubs.Fault;
import chaos.harness.Run;
import chaos.rig.Instance;
import chaos.traffic.Call;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;

/** The faults that the soak draws from. */
final class Faults {

    private Faults() {}

    static Map<String, Runnable> of(Run run, Instance app) {
        Map<String, Runnable> faults = new TreeMap<>();
        Map.of(
                        "upstream hangs", Fault.hang(),
                        "upstream drips", Fault.drip(Duration.ofMillis(100)),
                        "upstream is slow", Fault.delay(Duration.ofMillis(400)),
                        "upstream resets", Fault.reset(),
                        "cut replies", Fault.cutMidBody(),
                        "HTML replies", Fault.html(),
                        "large 500s", Fault.status(500, 200_000),
                        "large 404s", Fault.status(404, 200_000))
                .forEach((name, fault) -> faults.put(name, () -> run.directory().fault(fault)));
        faults.put("identity hangs", () -> run.identity().fault(Fault.hang()));
        faults.put("Redis freezes", run.redis()::freeze);
        faults.put("Redis restarts", run.redis()::restart);
        faults.put("stdout blocks", app.log()::stopReading);
        faults.put("a loop blocks", () -> run.send(app.get("/mistakes/block?millis=1500")));
        Call upload = app.post("/v1/people", "{\"firstName\":\"\",\"lastName\":\"" + "x".repeat(900_000) + "\"}");
        faults.put("big bodies", () -> run.burst("big bodies", 60, _ -> upload.onNewConnection()));
        return faults;
    }

    static void heal(Run run, Instance app) {
        run.directory().heal();
        run.identity().heal();
        run.redis().thaw();
        app.log().resumeReading();
    }
}
