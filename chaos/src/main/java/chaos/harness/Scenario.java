package chaos.harness;

import java.time.Duration;

/** One failure scenario, run against each side. Subclass it in {@code chaos.scenarios}. */
public abstract class Scenario {

    protected static final Bound NONE = new Bound(0, 0);

    protected abstract Plan plan();

    /** Sets up, injects the fault and checks. Every side gets a fresh {@link Run}, and the same treatment. */
    protected abstract void play(Run run) throws Exception;

    protected static Plan story(Plan.Topic topic, String story) {
        return new Plan(topic, story);
    }

    protected static Bound atMost(double limit) {
        return new Bound(Double.NEGATIVE_INFINITY, limit);
    }

    protected static Bound atLeast(double limit) {
        return new Bound(limit, Double.POSITIVE_INFINITY);
    }

    protected static Bound between(double low, double high) {
        return new Bound(low, high);
    }

    protected static Bound exactly(double value) {
        return new Bound(value, value);
    }

    /** The JSON of a person to write. */
    protected static String named(String firstName) {
        return "{\"firstName\":\"" + firstName + "\",\"lastName\":\"Example\",\"age\":45}";
    }

    protected static Duration seconds(long seconds) {
        return Duration.ofSeconds(seconds);
    }

    protected static Duration millis(long millis) {
        return Duration.ofMillis(millis);
    }
}
