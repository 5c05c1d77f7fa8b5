package ballast.internal.limit;

import java.util.Arrays;
import java.util.List;

/** Simulated traffic with its targets. */
interface Shape {
    /** Above zero, each shape is played this many times, and those with the highest rates are included. */
    int SEEDS = Integer.getInteger("simulation.seeds", 0);

    /** The last of the rates takes most of the time to play. */
    static int[] rates(int... all) {
        return SEEDS > 0 ? all : Arrays.copyOf(all, all.length - 1);
    }

    /** The targets that the limiter missed, with the figures. */
    List<String> play(Contender limiter, long seed);

    static double percent(List<Request> requests, Request.Fate fate) {
        return 100.0 * requests.stream().filter(request -> request.fate == fate).count() / requests.size();
    }

    static List<Request> sentBetween(List<Request> requests, double from, double to) {
        return requests.stream()
                .filter(request -> request.sentAt >= from && request.sentAt < to)
                .toList();
    }

    static double p99(List<Request> requests) {
        double[] served = requests.stream()
                .filter(request -> request.fate == Request.Fate.SERVED)
                .mapToDouble(Request::latency)
                .sorted()
                .toArray();
        return served.length == 0 ? Double.NaN : served[(int) Math.ceil(0.99 * served.length) - 1];
    }

    static void check(List<String> misses, String what, double value, double low, double high) {
        if (!(value >= low && value <= high)) {
            misses.add("%s %.2f".formatted(what, value));
        }
    }
}
