package chaos.bench;

import chaos.report.Table;
import java.util.function.BiConsumer;

/** Measures something, and throws if a build answered wrongly. */
public interface Benchmark {

    /** Shows each table under its title as soon as it is known, so that a later failure loses none. */
    void run(Cores cores, BiConsumer<String, Table> show) throws Exception;
}
