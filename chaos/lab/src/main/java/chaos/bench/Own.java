package chaos.bench;

import ballast.testing.stubs.Identity;
import ballast.testing.stubs.RoutesFile;
import ballast.testing.stubs.Sample;
import ballast.testing.stubs.Stubs;
import chaos.report.Table;
import chaos.rig.Build;
import chaos.traffic.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** The team's own jar, on each route in service/routes.yml. */
final class Own implements Benchmark {
    // Few enough for large replies to fit in memory.
    private static final int CONNECTIONS = 16;

    @Override
    public void run(Cores cores, BiConsumer<String, Table> show) {
        RoutesFile file = RoutesFile.load();
        try (Identity identity = Identity.start();
                Stubs upstreams = Stubs.start(file, identity);
                Subject subject =
                        new Subject(new Peer("this service", Build.SERVICE, settings(upstreams, identity)), cores)) {
            List<Sample> routes = file.finiteRoutes();
            subject.warmUp(routes.stream().map(subject.service()::call).toList(), CONNECTIONS);

            List<List<String>> rows =
                    new ArrayList<>(List.of(List.of("route", "CPU microseconds each", "requests a second")));
            for (Sample route : routes) {
                Call call = subject.service().call(route);
                int status = subject.send(call).status();
                List<Wrk> iterations = Stream.generate(
                                () -> subject.measure(call, status < 300 ? status : 200, CONNECTIONS))
                        .limit(Lineup.REPEATS)
                        .toList();
                rows.add(List.of(
                        route.toString(),
                        Spread.of(iterations, Wrk::cpuMicros).toString(),
                        Spread.of(iterations, Wrk::perSecond).toString()));
            }
            show.accept("On one core", new Table(rows));
        }
    }

    private static List<String> settings(Stubs upstreams, Identity identity) {
        return Stream.concat(upstreams.settings().stream(), Stream.of("IDENTITY_URL=" + identity.url()))
                .toList();
    }
}
