package chaos.harness;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;

/**
 * What one side did in one scenario.
 *
 * @param error empty, unless the scenario could not be played to its end
 */
public record Outcome(
        Side side,
        String error,
        List<Check> checks,
        List<Mark> marks,
        List<Series> series,
        double seconds,
        String logs) {

    public enum Kind {
        SYMPTOM,
        PROMISE,
        NOTE
    }

    public record Check(Kind kind, String what, String observed, String expected, boolean met) {
        @Override
        public String toString() {
            return what + ": " + observed + (expected.isEmpty() ? "" : " (expected " + expected + ")");
        }
    }

    public record Mark(double second, String event) {}

    public record Series(String name, String unit, List<Point> points) {}

    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    public record Point(double second, double value) {}

    public List<Check> misses() {
        return checks.stream().filter(check -> !check.met()).toList();
    }

    Check mainSymptom() {
        return checks.stream()
                .filter(check -> check.kind() == Kind.SYMPTOM)
                .findFirst()
                .orElseThrow();
    }

    /** The most informative measurement: the first failed check, or else the first symptom. */
    @JsonProperty
    public String summary() {
        if (!error.isEmpty()) {
            return "error";
        }
        Check first = misses().isEmpty() ? mainSymptom() : misses().getFirst();
        return (first.met() ? "holds, " : "FAILS, ") + first.what() + ": " + first.observed();
    }
}
