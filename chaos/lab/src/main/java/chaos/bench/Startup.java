package chaos.bench;

import chaos.report.Table;
import chaos.rig.Build;
import chaos.rig.Instance;
import chaos.rig.Rig;
import chaos.traffic.Time;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** From launch to the first served request, on one core, with Ballast's warm-up off. */
final class Startup implements Benchmark {

    private static final String NO_WARM_UP = "ballast.lifecycle.warm-up=0s";

    @Override
    public void run(Cores cores, BiConsumer<String, Table> show) {
        List<List<String>> rows = new ArrayList<>(List.of(List.of("build", "seconds", "seconds with the AOT cache")));
        for (Build.Fixture fixture : List.of(Build.HARDENED, Build.STOCK)) {
            // The cache needs a class path of jars alone.
            Build jars = () -> fixture.arguments().stream()
                    .map(argument -> argument.replaceAll("classes$", fixture.name() + ".jar"))
                    .toList();
            String cache = "chaos/target/" + fixture.name() + ".aot";
            train(jars, cache, cores);
            rows.add(List.of(
                    fixture.equals(Build.STOCK) ? Peer.STOCK.name() : "Ballast",
                    repeated(jars, List.of(NO_WARM_UP), cores),
                    repeated(jars, asInTheImage("-XX:AOTMode=on", "-XX:AOTCache=" + cache), cores)));
        }
        show.accept("Time to the first served request", new Table(rows));
    }

    /** With no machine code in the cache. See ops/container/start. */
    private static List<String> asInTheImage(String... options) {
        return Stream.concat(
                        Stream.of(NO_WARM_UP, "-XX:+UnlockDiagnosticVMOptions", "-XX:-AOTAdapterCaching"),
                        Stream.of(options))
                .toList();
    }

    /** The JVM writes the cache as it exits. */
    private static void train(Build build, String cache, Cores cores) {
        try (Rig rig = new Rig(Path.of("chaos/target/bench/logs/training"))) {
            Instance service = rig.launch(
                            cores.serviceCore(),
                            build,
                            asInTheImage("ballast.lifecycle.drain=0s", "-XX:AOTCacheOutput=" + cache))
                    .warmUp();
            service.child().signal("TERM");
            service.child().awaitExit(Duration.ofMinutes(5));
        }
    }

    private static String repeated(Build build, List<String> options, Cores cores) {
        List<Double> starts = Stream.generate(() -> seconds(build, options, cores))
                .limit(Lineup.REPEATS)
                .toList();
        return Spread.of(starts, Double::doubleValue).toString();
    }

    private static double seconds(Build build, List<String> options, Cores cores) {
        try (Rig rig = new Rig(Path.of("chaos/target/bench/logs/startup"))) {
            Duration start = Time.now();
            Instance service = rig.launch(cores.serviceCore(), build, options);
            if (!service.child()
                    .await(
                            Duration.ofMinutes(2),
                            () -> rig.send(service.get("/v1/me")).served())) {
                throw new IllegalStateException(
                        "Nothing was served. See " + service.log().file());
            }
            return Time.millisSince(start) / 1000;
        }
    }
}
