package chaos.bench;

import chaos.report.Table;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** The sweeps behind the default sizes of the loops and pools, on one core. */
final class Threads implements Benchmark {

    @Override
    public void run(Cores cores, BiConsumer<String, Table> show) {
        show.accept(
                "Request loops, on the upstream call",
                sweep(cores, "loops", List.of(1, 4, 32), "/v1/people/7/contacts", 64));
        show.accept(
                "Blocking threads, on 50 ms calls from 500 callers",
                sweep(cores, "blocking-threads", List.of(50, 200, 500), "/work/block?millis=50", 500));
        show.accept(
                "CPU threads, on 1 ms of computing",
                sweep(cores, "cpu-threads", List.of(1, 64), "/work/compute?millis=1", 64));
    }

    private static Table sweep(Cores cores, String setting, List<Integer> sizes, String path, int callers) {
        // A pool that is too small must show as slow, not as refusals.
        Peer patient = Peer.QUICK.with("", "ballast.overload.shedding=false");
        List<Peer> peers = sizes.stream()
                .map(size -> patient.with(setting + "=" + size, "ballast.threads." + setting + "=" + size))
                .toList();
        try (Lineup lineup = new Lineup(
                cores, peers, callers, subject -> List.of(subject.service().get(path)))) {
            List<List<Wrk>> iterations =
                    lineup.measure(subject -> subject.service().get(path), 200);
            return lineup.table(
                    List.of("requests a second", "CPU microseconds each"),
                    at -> Stream.of(
                            Spread.of(iterations.get(at), Wrk::perSecond),
                            Spread.of(iterations.get(at), Wrk::cpuMicros)));
        }
    }
}
