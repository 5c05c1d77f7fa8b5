package chaos.bench;

import ballast.testing.stubs.RoutesFile;
import ballast.testing.stubs.Sample;
import chaos.report.Table;
import chaos.traffic.Answers;
import chaos.traffic.Call;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** The three read routes on every build, with the same work on all but the floor. */
final class Reads implements Benchmark {

    private static final List<Peer> FIXTURES =
            List.of(Peer.PLAIN, Peer.MVC, Peer.MVC_TUNED, Peer.STOCK, Peer.FLAGS, Peer.FLOOR);

    private static final List<String> ROUTES = List.of("/v1/me", "cached read", "upstream call");
    private static final Duration FIXED_RATE_FOR = Duration.ofSeconds(2);

    @Override
    public void run(Cores cores, BiConsumer<String, Table> show) {
        List<Peer> peers = peers();
        try (Lineup lineup = new Lineup(cores, peers, Wrk.CONNECTIONS, Subject::reads)) {
            List<Subject> all = lineup.subjects();
            all.forEach(Subject::checkReads);
            List<List<List<Wrk>>> routes = new ArrayList<>();
            List<List<Double>> allocated = new ArrayList<>();
            for (String route : Subject.READS) {
                List<Double> before = lineup.kilobytesAllocated();
                all.forEach(subject -> subject.directory().reset());
                List<List<Wrk>> iterations =
                        lineup.measure(subject -> subject.service().get(route), 200);
                all.forEach(Reads::requireCacheHits);
                routes.add(iterations);
                allocated.add(lineup.kilobytesEach(before, iterations));
            }
            all.forEach(Subject::checkReads);

            show.accept(
                    "CPU microseconds per request",
                    lineup.table(ROUTES, at -> routes.stream().map(route -> cpu(route.get(at)))));
            show.accept(
                    "The same, as a multiple of Ballast's",
                    lineup.table(
                            ROUTES,
                            at -> routes.stream()
                                    .map(route -> cpu(route.get(at)).median()
                                            / cpu(route.getFirst()).median())));
            show.accept(
                    "Requests a second",
                    lineup.table(ROUTES, at -> routes.stream().map(route -> Spread.of(route.get(at), Wrk::perSecond))));

            show.accept(
                    "kB allocated per request",
                    lineup.table(ROUTES, at -> allocated.stream().map(route -> route.get(at))));
            show.accept(
                    "Memory and start",
                    lineup.table(
                            List.of("MB resident", "seconds to ready"),
                            at -> Stream.of(
                                    all.get(at).service().residentMb(),
                                    all.get(at).secondsToReady())));

            double rate = Spread.of(routes.get(2).get(peers.indexOf(Peer.MVC)), Wrk::perSecond)
                            .median()
                    / 2;
            // The harness's own client must be warm, and its connections open, before it times anything.
            for (int eighths = 1; eighths <= 8; eighths++) {
                atFixedRate(all.getFirst(), rate * eighths / 8);
            }
            all.forEach(subject -> atFixedRate(subject, rate));
            List<List<Answers>> runs = Stream.generate(() -> all.stream()
                            .map(subject -> atFixedRate(subject, rate))
                            .toList())
                    .limit(Lineup.REPEATS)
                    .toList();
            show.accept(
                    "Milliseconds for the upstream call at %.0f a second, half of MVC's capacity".formatted(rate),
                    lineup.table(
                            List.of("p50", "p99", "failed"),
                            at -> Stream.of(
                                    Spread.of(runs, run -> run.get(at).percentile(50)),
                                    Spread.of(runs, run -> run.get(at).percentile(99)),
                                    runs.stream()
                                            .mapToInt(run -> run.get(at).failed())
                                            .sum())));
        }
    }

    /** The real jar comes first, while it still serves the example. The ratios are to the first. */
    private static List<Peer> peers() {
        boolean example =
                RoutesFile.load().routes().stream().map(Sample::path).toList().containsAll(Subject.READS.subList(1, 3));
        return Stream.concat(example ? Stream.of(Peer.BALLAST) : Stream.empty(), FIXTURES.stream())
                .toList();
    }

    /** An entry can expire once in an iteration, and every caller may then miss it together. */
    private static void requireCacheHits(Subject subject) {
        int misses = subject.directory().calls("GET /people/7");
        if (misses > Lineup.REPEATS * Wrk.CONNECTIONS) {
            throw new IllegalStateException(subject.name() + " missed its cache " + misses + " times");
        }
    }

    private static Spread cpu(List<Wrk> iterations) {
        return Spread.of(iterations, Wrk::cpuMicros);
    }

    private static Answers atFixedRate(Subject subject, double rate) {
        Call call = subject.reads().get(2).within(Duration.ofSeconds(2));
        Answers answers = subject.overFewConnections(rate, FIXED_RATE_FOR, call);
        // A build that could not keep up finishes its backlog before the next one has the core.
        subject.send(call);
        return answers;
    }
}
