package chaos.scenarios;

import static chaos.harness.Plan.Topic.LEAKS;

import chaos.harness.Plan;
import chaos.harness.Run;
import chaos.harness.Samples;
import chaos.harness.Scenario;
import chaos.rig.Instance;
import chaos.traffic.Answers;
import chaos.traffic.Time;
import chaos.traffic.Traffic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** SOAK_MINUTES and SOAK_SEED change its length and its order of faults. */
final class Soak extends Scenario {

    private static final Duration FAULT = seconds(4);
    // Longer than a breaker stays open, so that most faults meet a healthy service.
    private static final Duration CALM = seconds(6);

    private final int minutes =
            Integer.parseInt(System.getenv().getOrDefault("SOAK_MINUTES", "10").strip());
    private final int seed =
            Integer.parseInt(System.getenv().getOrDefault("SOAK_SEED", "1").strip());

    @Override
    protected Plan plan() {
        return story(LEAKS, """
                        For %d minutes of steady, mixed traffic, faults from the other scenarios come and go in random
                        order (seed %d). Every 200 is checked against what the directory held. At the end nothing may
                        have grown, and everything that was borrowed must be back.
                        """.formatted(minutes, seed))
                .fixedBy("All of the protections together.")
                .with("-Xmx192m", "-XX:MaxDirectMemorySize=64m")
                .asInProduction()
                .withoutBefore()
                .onlyWhenNamed();
    }

    @Override
    protected void play(Run run) {
        Instance app = run.start();
        Ledger ledger = new Ledger(run.directory(), app, seed);
        Duration length = Duration.ofMinutes(minutes);
        Traffic callers = run.traffic("callers", 150, length, ledger::call);
        Samples resident = run.watch("resident memory", "MB", app::residentMb);
        run.watch("direct memory", "MB", () -> app.vitals().directMb());
        Samples descriptors =
                run.watch("descriptors", "open", () -> app.vitals().descriptors());
        Duration middle = Time.now().plus(length.dividedBy(2));

        List<Map.Entry<String, Runnable>> faults =
                new ArrayList<>(Faults.of(run, app).entrySet());
        Random random = new Random(seed);
        long rounds = length.dividedBy(FAULT.plus(CALM));
        Instance.Vitals early = app.vitalsAfterGc();
        int earlySeries = 0;
        for (int round = 0; round < rounds; round++) {
            if (round % faults.size() == 0) {
                Collections.shuffle(faults, random);
            }
            Duration start = run.mark(faults.get(round % faults.size()).getKey());
            faults.get(round % faults.size()).getValue().run();
            Time.sleepUntil(start.plus(FAULT));
            Faults.heal(run, app);
            run.pause(CALM);
            // By a third of the way, every fault has come once, and pools and caches have reached their size.
            if (round == rounds / 3) {
                early = app.vitalsAfterGc();
            }
            // Each pair of route and error adds series the first time, and the rare pairs take longer to come.
            if (round == 2 * rounds / 3) {
                earlySeries = app.metrics().seriesCount();
            }
        }

        Answers answers = callers.await();
        run.pause(CALM);
        Instance.Vitals late = app.vitalsAfterGc();
        run.require("percent served", 100.0 * answers.served() / answers.count(), atLeast(30));
        run.expect("wrong 200s", ledger.countWrong(answers), NONE);
        run.expect("permits and connections still held", app.metrics().held(), NONE);
        run.expect(
                "failed calls afterwards",
                run.traffic("callers", 50, seconds(1), app.get("/v1/people/7/contacts"))
                        .await()
                        .failed(),
                NONE);
        run.expect("ms until reads come from Redis", run.millisUntilCached(app.get("/v1/people/7")), atMost(10_000));
        run.expect("MB of heap gained", late.heapMb() - early.heapMb(), atMost(10));
        run.expect("MB of direct memory gained", late.directMb() - early.directMb(), atMost(10));
        run.expect("threads gained", late.threads() - early.threads(), atMost(10));
        // Callers keep a fault's extra connections for a minute, so only the troughs show a leak.
        run.expect(
                "descriptors gained",
                descriptors.min(middle.plus(length.dividedBy(6)), Time.now())
                        - descriptors.min(middle.minus(length.dividedBy(3)), middle),
                atMost(50));
        run.expect(
                "percent more series in the last third",
                100.0 * app.metrics().seriesCount() / earlySeries - 100,
                atMost(10));
        run.expect("MB resident at the peak", resident.max(), atMost(512));
        run.note("still lent", app.metrics().lent());
        run.note("answers", answers);
    }
}
