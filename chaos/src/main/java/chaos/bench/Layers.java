package chaos.bench;

import chaos.report.Table;
import java.util.List;
import java.util.function.BiConsumer;

/** What each layer costs: the upstream call with that one layer taken out. The fixture's profiles do the taking. */
final class Layers implements Benchmark {

    @Override
    public void run(Cores cores, BiConsumer<String, Table> show) {
        Peer all = Peer.QUICK.with("every layer");
        List<Peer> peers = List.of(
                all,
                all.with("without the security chain", "spring.profiles.active=without-security"),
                all.with("without spans", "spring.profiles.active=without-tracing"),
                all.with("without request metrics", "management.metrics.enable.http=false"),
                all.with("without the upstream's guards and telemetry", "spring.profiles.active=without-resilience"),
                all.with("without shedding", "ballast.overload.shedding=false"),
                all.with("with a bounded JSON pool", "ballast.json.recycled-buffers=64"));
        show.accept(
                "CPU microseconds per request",
                Lineup.cpuOf(
                        cores,
                        peers,
                        Wrk.CONNECTIONS,
                        "upstream call",
                        subject -> subject.reads().get(2)));
    }
}
