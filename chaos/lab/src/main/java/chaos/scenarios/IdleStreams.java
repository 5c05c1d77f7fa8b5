package chaos.scenarios;

import static chaos.harness.Plan.Topic.LEAKS;

import chaos.harness.Plan;
import chaos.harness.Run;
import chaos.harness.Samples;
import chaos.harness.Scenario;
import chaos.rig.Instance;
import chaos.traffic.Call;
import chaos.traffic.Sockets;
import chaos.traffic.Traffic;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

final class IdleStreams extends Scenario {

    private static final int STREAMS = 10_000;
    private static final int STALLING = 1000;
    // Each takes two descriptors, and a developer's machine may allow only 20,000.
    private static final int RELAYED = 2000;
    private static final int BATCH = 100;

    @Override
    protected Plan plan() {
        return story(LEAKS, """
                        One caller opens 10,000 event streams on the smallest task, and they stay quiet. Both builds hold
                        them. Then 1,000 of the streams get large events, which nobody reads. Stock queues these until it
                        runs out of memory. Ballast cuts off those readers, and keeps the idle streams.
                        """)
                .fixedBy("ballast.http.stream-memory charges each stream for what it holds.")
                .with(Surge.smallestTask())
                // As ops/container/start sets it for that task.
                .with("-XX:MaxDirectMemorySize=368m");
    }

    @Override
    protected void play(Run run) throws IOException {
        Instance source = run.start();
        Instance app = run.start("OTHER_URL=" + source.url());
        Samples direct = run.watch("direct memory", "MB", () -> app.vitals().directMb());
        double relayedKb = run.side().hardened() ? kilobytesEachWhenRelayed(run, app) : 0;
        Instance.Vitals before = app.vitalsAfterGc();

        run.mark("10,000 streams open");
        List<Sockets> idle = open(run, app, "/work/events", STREAMS - STALLING);
        List<Sockets> stalling = open(run, app, "/work/events/later", STALLING);
        Call lines = app.get("/v1/people/1/contacts").header("Accept", "application/x-ndjson");
        // Past the limit on silence, and through two rounds of heartbeats.
        Traffic beside = run.traffic("short NDJSON replies", 10, seconds(32), lines);
        int failedBeside = beside.await().failed();
        int held = stillOpen(idle) + stillOpen(stalling);
        double counted = run.side().hardened() ? streams(app) : 0;
        Instance.Vitals holding = app.vitalsAfterGc();

        run.mark("1,000 readers stall");
        run.send(app.post("/work/events/flood", "{}"));
        run.awaitIdle(app);
        run.expect("MB of direct memory at the peak", direct.max(), atMost(250));
        run.expect("streams held", held, exactly(STREAMS));
        run.expect("failed short replies beside them", failedBeside, NONE);
        run.expect("MB of heap for them", holding.heapMb() - before.heapMb(), atMost(STREAMS * 0.044));
        run.note("MB of direct memory for them", holding.directMb() - before.directMb());
        run.expect("idle streams left after the stall", stillOpen(idle), exactly(STREAMS - STALLING));
        run.promise("MB of heap after the stall", () -> app.vitalsAfterGc().heapMb(), atMost(700));
        run.promise("streams admitted", () -> counted, atLeast(STREAMS));
        run.promise("KB of heap for each relayed stream", () -> relayedKb, atMost(44));
    }

    /** What a stream is charged must cover this. */
    private static double kilobytesEachWhenRelayed(Run run, Instance app) throws IOException {
        double before = app.vitalsAfterGc().heapMb();
        List<Sockets> relayed = open(run, app, "/work/events/relayed", RELAYED);
        run.pause(seconds(3));
        run.require("relayed streams", streams(app), exactly(RELAYED));
        double gained = app.vitalsAfterGc().heapMb() - before;
        for (Sockets batch : relayed) {
            batch.close();
        }
        run.millisUntil(seconds(20), () -> streams(app) == 0);
        return gained * 1e6 / 1024 / RELAYED;
    }

    /** In batches, so that they are idle streams and not a flood of requests. */
    private static List<Sockets> open(Run run, Instance app, String path, int count) throws IOException {
        List<Sockets> batches = new ArrayList<>();
        for (int opened = 0; opened < count; opened += BATCH) {
            batches.add(run.own(new Sockets(app, BATCH, Sockets.head("GET " + path) + "\r\n")));
            run.send(app.get("/v1/me").onNewConnection());
        }
        return batches;
    }

    private static int stillOpen(List<Sockets> batches) {
        return batches.stream()
                .mapToInt(batch -> batch.stillOpenAfterSending(""))
                .sum();
    }

    private static double streams(Instance app) {
        return app.metrics().sum("ballast_streams_active");
    }
}
