package chaos.drills;

import chaos.harness.Plan;
import chaos.harness.Run;
import chaos.harness.Scenario;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The alert of this class's name must fire, its runbook must show the cause, and the cure must clear it. */
public abstract class Drill extends Scenario {

    /** Time to practise. Every answer is kept for the report, so it cannot be endless. */
    private static final Duration HOLD = Duration.ofMinutes(30);

    private boolean hold;

    /** Starts the fault, and returns its cure. */
    abstract Runnable inject(Stage stage);

    int instances() {
        return 1;
    }

    boolean needsDatabase() {
        return false;
    }

    public void holdTheFault() {
        hold = true;
    }

    static Plan drill(Plan.Topic topic, String fault) {
        return story(topic, fault).withoutBefore().scaled("The alerts' minutes and hours are seconds here.");
    }

    @Override
    protected final void play(Run run) throws IOException {
        String alert = getClass().getSimpleName();
        Path page =
                Path.of(Objects.requireNonNull(Rules.in(Path.of("")).runbooks().get(alert), "no such alert"));
        Runbook runbook = Runbook.parse(Files.readString(page));
        Stage stage = new Stage(run, instances(), needsDatabase());
        run.require(
                "lines of the runbook's output that are missing before the fault",
                follow(runbook, stage).size(),
                atLeast(1));

        run.mark("the fault starts");
        Runnable cure = inject(stage);
        stage.expectSoon(alert + " fires", () -> stage.prometheus.firing().contains(alert));
        run.note("firing", stage.prometheus.firing());
        // A symptom can trail its alert by a scrape or two.
        stage.expectSoon(
                "the runbook shows the cause", () -> follow(runbook, stage).isEmpty());
        if (hold) {
            System.out.printf(
                    "%nHolding the fault for %d minutes. Enter cures it, and Ctrl-C stops everything.%n"
                            + "Follow %s in another terminal, after:%n%n  %s%n%nAlerts %s/alerts   API %s   log %s%n%n",
                    HOLD.toMinutes(),
                    page,
                    stage.exports(),
                    stage.prometheus.url(),
                    stage.app.url(),
                    stage.app.log().file());
            run.millisUntil(HOLD, Drill::enterPressed);
        }

        run.mark("the cure");
        cure.run();
        stage.expectSoon("it clears", () -> !stage.prometheus.firing().contains(alert));
    }

    /** Runs each command, keeps what it printed, and returns the runbook's lines that did not appear. */
    private static List<String> follow(Runbook runbook, Stage stage) {
        List<String> transcript = new ArrayList<>();
        List<String> missing = new ArrayList<>();
        for (Runbook.Step step : runbook.steps()) {
            String output = stage.shell(step.command());
            transcript.add("$ " + step.command() + "\n" + output);
            missing.addAll(step.missingFrom(output));
        }
        missing.forEach(line -> transcript.add("MISSING: " + line));
        try {
            Files.write(stage.run.logs().resolve("runbook.txt"), transcript);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return missing;
    }

    private static boolean enterPressed() {
        try {
            return System.in.available() > 0;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
