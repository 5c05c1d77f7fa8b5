package chaos.bench;

import chaos.report.Table;
import chaos.rig.Instance;
import chaos.traffic.Call;
import chaos.traffic.Time;
import chaos.traffic.Traffic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/** Ballast at its edges: what a refusal costs, and what 10,000 connections weigh. */
final class Limits implements Benchmark {

    private static final int CONNECTIONS = 10_000;

    @Override
    public void run(Cores cores, BiConsumer<String, Table> show) {
        // What the image gives the JVM under its smallest memory limit.
        Peer budgeted = Peer.PLAIN.with("serving", "-Xms240m", "-Xmx240m", "-XX:MaxDirectMemorySize=80m");
        Peer full = budgeted.with(
                "refusing",
                "ballast.http.max-in-flight=1",
                "ballast.http.deadline=10m",
                "ballast.http.balancer-idle-timeout=11m",
                "ballast.http.idle-timeout=12m");
        try (Subject serving = new Subject(budgeted, cores);
                Subject refusing = new Subject(full, cores)) {
            Call me = serving.reads().getFirst();
            serving.warmUp(List.of(me), Wrk.CONNECTIONS);
            // One request holds the only permit.
            Traffic holder = refusing.traffic(
                    1,
                    Duration.ofSeconds(1),
                    refusing.service().get("/work/block?millis=600000").within(Duration.ofMinutes(10)));
            Time.sleepUntil(Time.now().plusSeconds(1));
            refusing.warmUp(List.of(refusing.reads().getFirst()), Wrk.CONNECTIONS);
            List<Wrk> served = new ArrayList<>();
            List<Wrk> refused = new ArrayList<>();
            for (int repeat = 0; repeat < Lineup.REPEATS; repeat++) {
                served.add(serving.measure(me, 200, Wrk.CONNECTIONS));
                refused.add(refusing.measure(refusing.reads().getFirst(), 503, Wrk.CONNECTIONS));
            }
            refusing.service().close();
            holder.stop();

            show.accept(
                    "/v1/me",
                    new Table(List.of(
                            List.of("outcome", "CPU microseconds per request"),
                            List.of("served", Spread.of(served, Wrk::cpuMicros).toString()),
                            List.of(
                                    "refused",
                                    Spread.of(refused, Wrk::cpuMicros).toString()))));
            show.accept("10,000 connections that each send without pause, on a 240 MB heap", manyConnections(serving));
        }
    }

    private static Table manyConnections(Subject subject) {
        Instance service = subject.service();
        CompletableFuture<Wrk> load = CompletableFuture.supplyAsync(
                () -> Wrk.load(service, subject.reads().getFirst(), CONNECTIONS, Duration.ofSeconds(15)));
        double resident = 0;
        int descriptors = 0;
        while (!load.isDone()) {
            Time.sleepUntil(Time.now().plusSeconds(1));
            resident = Math.max(resident, service.residentMb());
            descriptors = Math.max(descriptors, service.vitals().descriptors());
        }
        if (descriptors < CONNECTIONS) {
            throw new IllegalStateException("Only " + descriptors + " descriptors were open. Raise ulimit -n.\n"
                    + load.join().output());
        }
        if (load.join().output().contains("Socket errors")) {
            throw new IllegalStateException(
                    "Connections failed.\n" + load.join().output());
        }
        return new Table(List.of(
                List.of("build", "MB resident at the peak", "replies a second", "percent refused"),
                List.of(
                        "Ballast",
                        Spread.text(resident),
                        Spread.text(load.join().perSecond()),
                        Spread.text(100 * load.join().errorShare()))));
    }
}
