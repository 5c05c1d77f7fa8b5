package chaos.own;

import static chaos.harness.Plan.Topic.LEAKS;

import ballast.testing.stubs.Child;
import ballast.testing.stubs.Sample;
import chaos.harness.Plan;
import chaos.harness.Run;
import chaos.harness.Scenario;
import chaos.harness.Team;
import chaos.rig.Build;
import chaos.rig.Instance;
import java.util.List;

final class Leaks extends Scenario {
    private static final int WAVES = 10;
    private static final int CALLERS = 20;
    private static final int ROUNDS = 5;
    /** Bytes per call. Pools and histograms settle by less. */
    private static final int TOLERATED = 200;

    @Override
    protected Plan plan() {
        return story(LEAKS, """
                Each route gets rounds of 200 calls, with the live heap counted after each and Netty tracking every
                buffer. A route leaks if it loses a buffer, or if the heap grows in each of five rounds.
                """)
                .fixedBy("Bound or release what the route keeps. The log has each lost buffer's last access.")
                .with("-Dio.netty.leakDetection.level=paranoid", "-Dio.netty.leakDetection.targetRecords=1")
                // Otherwise the collector leaves some dead objects uncompacted, which would count as retained.
                .with("-XX:MarkSweepAlwaysCompactCount=1")
                .withoutBefore();
    }

    @Override
    protected void play(Run run) {
        Team team = new Team(run);
        // Routes are not warmed together, or the first would be charged with the others' leaks.
        Instance app = team.launch().awaitReady();
        for (Sample route : team.routes()) {
            run.mark(route.toString());
            int reports = app.log().lines("LEAK:").size();
            team.warmUp(app, route);
            double kept = keptPerCall(run, app, route);
            // Netty reports a lost buffer at the first allocation after a collection.
            run.send(app.call(route));
            run.pause(millis(200));
            run.expect(route + ": buffer leak reports", app.log().lines("LEAK:").size() - reports, NONE);
            run.expect(route + ": bytes of heap kept per call", kept, atMost(TOLERATED));
        }
        run.expect("permits and connections still held", app.metrics().held(), NONE);
    }

    /** Bytes retained per call, in the round that retained least. */
    private static double keptPerCall(Run run, Instance app, Sample route) {
        double least = Double.MAX_VALUE;
        double live = liveBytesAfterRound(run, app, route);
        for (int round = 0; round < ROUNDS && least > TOLERATED; round++) {
            double before = live;
            live = liveBytesAfterRound(run, app, route);
            least = Math.min(least, (live - before) / (WAVES * CALLERS));
        }
        return least;
    }

    private static double liveBytesAfterRound(Run run, Instance app, Sample route) {
        for (int wave = 0; wave < WAVES; wave++) {
            run.burst("callers", CALLERS, _ -> app.call(route)).await();
        }
        String jcmd = Build.JAVA.replaceAll("java$", "jcmd");
        String classes =
                Child.output(List.of(jcmd, "" + app.child().process().pid(), "GC.class_histogram"), seconds(60));
        // The last line is "Total OBJECTS BYTES".
        return Double.parseDouble(classes.substring(classes.lastIndexOf(' ') + 1));
    }
}
