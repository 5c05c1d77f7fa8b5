package ballast.internal.limit;

import static ballast.internal.limit.Shape.check;
import static ballast.internal.limit.Shape.percent;

import ballast.internal.core.Priority;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A flood, and lighter traffic that should not feel it: another caller's, or of a higher priority. */
record CompetitionShape(
        String name,
        int capacity,
        double latency,
        Callers flood,
        Callers light,
        boolean sameRoute,
        double target,
        boolean wasQuick)
        implements Shape {
    private static final double ONSET = 3;

    static List<Shape> all() {
        List<Shape> all = new ArrayList<>();
        for (int capacity : Shape.rates(40, 100, 1000)) {
            for (double latency : new double[] {0, 0.025, 0.1}) {
                for (double multiple : new double[] {2.5, 11.5}) {
                    all.add(new CompetitionShape(
                            "noisy caller at " + multiple,
                            capacity,
                            latency,
                            flood("noisy", Priority.NORMAL, multiple * capacity),
                            new Callers("quiet", Priority.NORMAL, _ -> capacity / 10.0, 2, 0),
                            true,
                            99,
                            false));
                }
                for (boolean sameRoute : new boolean[] {true, false}) {
                    all.add(new CompetitionShape(
                            "priority" + (sameRoute ? "" : " across routes"),
                            capacity,
                            latency,
                            flood("caller", Priority.SHEDDABLE, 11.5 * capacity),
                            new Callers("caller", Priority.CRITICAL, _ -> capacity / 2.0, 2, 0),
                            sameRoute,
                            99.9,
                            false));
                }
            }
        }
        for (double latency : new double[] {0.025, 0.1, 0.25}) {
            for (int rate : new int[] {60, 100, 200}) {
                all.add(new CompetitionShape(
                        "noisy caller at " + rate + "/s as the upstream slows",
                        40,
                        latency,
                        flood("noisy", Priority.NORMAL, rate),
                        new Callers("quiet", Priority.NORMAL, _ -> 4, 2, 0),
                        true,
                        99,
                        true));
            }
        }
        return all;
    }

    private static Callers flood(String name, Priority priority, double rate) {
        return new Callers(name, priority, at -> at < ONSET ? 0 : rate, 2, 0);
    }

    @Override
    public List<String> play(Contender limiter, long seed) {
        SimulatedTime time = new SimulatedTime();
        Random random = new Random(seed);
        int workers = Math.max(1, (int) (capacity * latency));
        Bottleneck shared = latency == 0
                ? new Bottleneck.SharedCore(time, 1.0 / capacity)
                : Bottleneck.workers(time, workers, () -> (double) workers / capacity);
        Bottleneck quick = Bottleneck.unlimited(time, _ -> 0.005);
        Consumer<Request> route = limiter.guard(
                time, done -> (wasQuick && time.now() < ONSET ? quick : shared).start(done), light.priority());
        if (wasQuick) {
            Callers.at(_ -> 600, 2).send(time, random, ONSET, route);
        }
        List<Request> heavy =
                flood.send(time, random, ONSET + 20, sameRoute ? route : limiter.guard(time, shared, flood.priority()));
        List<Request> favoured = light.send(time, random, ONSET + 20, route);
        while (time.step()) {}

        List<String> misses = new ArrayList<>();
        check(misses, "light traffic served %", percent(favoured, Request.Fate.SERVED), target, 100);
        long served = Stream.concat(heavy.stream(), favoured.stream())
                .filter(request -> request.sentAt > ONSET && request.fate == Request.Fate.SERVED)
                .count();
        check(misses, "goodput %", 100.0 * served / (20 * capacity), 85, 200);
        return misses;
    }

    @Override
    public String toString() {
        return "%s, %d/s, %.3f s".formatted(name, capacity, latency);
    }
}
