package chaos.bench;

import static java.util.Objects.requireNonNull;

import chaos.Catalogue;
import chaos.report.Page;
import chaos.report.Table;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** {@code ops/dev bench [--list] [NAME…]}. With no name, it runs {@code reads}. */
public final class Bench {

    private static final Path PAGE = Path.of("chaos/target/bench/index.html");

    private Bench() {}

    public static void main(String[] args) throws Exception {
        Map<String, Benchmark> benchmarks = Catalogue.of(Benchmark.class, "chaos.bench");
        List<String> names = args.length == 0 ? List.of("reads") : List.of(args);
        if (names.contains("--list")) {
            benchmarks.keySet().forEach(System.out::println);
            return;
        }
        Catalogue.requireKnown(names, benchmarks.keySet());

        Map<String, Table> all = new LinkedHashMap<>();
        try (Cores cores = new Cores()) {
            for (String name : names) {
                System.out.println(name
                        + (cores.pinned()
                                ? ", with the service pinned to one core"
                                : ", not pinned: there is no taskset"));
                requireNonNull(benchmarks.get(name)).run(cores, (title, table) -> {
                    System.out.println("\n" + title + "\n" + table.text());
                    all.put(name + (cores.pinned() ? ": " : " (not pinned): ") + title, table);
                });
                Page.write(PAGE, "bench", all);
            }
        }
        System.out.println("\nCharts: " + PAGE.toAbsolutePath());
        System.exit(0);
    }
}
