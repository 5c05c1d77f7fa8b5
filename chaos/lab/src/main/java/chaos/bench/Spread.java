package chaos.bench;

import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** The median of some repeats, and half their range as a percentage of it. */
record Spread(double median, double percent) {

    static <T> Spread of(List<T> iterations, ToDoubleFunction<T> figure) {
        double[] sorted = iterations.stream().mapToDouble(figure).sorted().toArray();
        double median = sorted[sorted.length / 2];
        return new Spread(median, 50 * (sorted[sorted.length - 1] - sorted[0]) / median);
    }

    /** Three significant figures, or a whole number. */
    static String text(double value) {
        return String.format(Locale.ROOT, value < 10 ? "%.2f" : value < 100 ? "%.1f" : "%.0f", value);
    }

    @Override
    public String toString() {
        return text(median) + " +-" + Math.round(percent) + "%";
    }
}
