package chaos.harness;

import chaos.traffic.Time;
import java.time.Duration;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.DoubleSupplier;

/** The readings of one watched quantity so far. With none, each figure is NaN, which meets no bound. */
public final class Samples {

    final NavigableMap<Duration, Double> readings = new ConcurrentSkipListMap<>();
    private final DoubleSupplier reading;

    Samples(DoubleSupplier reading) {
        this.reading = reading;
    }

    /** Takes a fresh reading. */
    public double now() {
        try {
            double value = reading.getAsDouble();
            if (Double.isFinite(value)) {
                readings.put(Time.now(), value);
            }
            return value;
        } catch (RuntimeException unanswered) {
            return Double.NaN;
        }
    }

    /** A fresh reading less the first. */
    public double growth() {
        Map.Entry<Duration, Double> first = readings.firstEntry();
        return first == null ? Double.NaN : now() - first.getValue();
    }

    /** The lowest reading between two moments. */
    public double min(Duration from, Duration to) {
        return readings.subMap(from, to).values().stream().min(Double::compare).orElse(Double.NaN);
    }

    public double max() {
        return readings.values().stream().max(Double::compare).orElse(Double.NaN);
    }
}
