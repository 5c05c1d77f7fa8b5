package ballast.internal.limit;

import ballast.internal.core.Priority;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.DoubleUnaryOperator;

/** Traffic that a route with no limiter serves in full, and that tempts a limiter to refuse. */
record HarmlessShape(String name, DoubleUnaryOperator rateAt, BiFunction<SimulatedTime, Random, Bottleneck> bottleneck)
        implements Shape {
    private static final double START = 3;

    static List<Shape> all() {
        List<Shape> all = new ArrayList<>();
        for (int rate : Shape.rates(20, 100, 500, 2000)) {
            for (double from : new double[] {0.01, 0.1}) {
                for (double ramp : new double[] {0.001, 2, 5, 15}) {
                    DoubleUnaryOperator latency = at -> from + (1 - from) * Math.clamp((at - START) / ramp, 0, 1);
                    String name = "%d/s, brown-out from %.2f s over %.0f s".formatted(rate, from, ramp);
                    all.add(new HarmlessShape(name, _ -> rate, (time, _) -> Bottleneck.unlimited(time, latency)));
                    all.add(new HarmlessShape(
                            name + ", uneven",
                            _ -> rate,
                            (time, random) ->
                                    Bottleneck.unlimited(time, at -> latency.applyAsDouble(at) * random.nextDouble())));
                }
            }
            for (double ramp : new double[] {1, 3}) {
                all.add(new HarmlessShape(
                        "%d/s, brown-out over %.0f s, 2 s after the traffic began".formatted(rate, ramp),
                        at -> at < 8 ? 1 : rate,
                        (time, _) -> Bottleneck.unlimited(
                                time, at -> at < 8 ? 0.04 : 0.1 + 0.9 * Math.clamp((at - 10) / ramp, 0, 1))));
            }
            all.add(new HarmlessShape(
                    rate + "/s, 1 ms hits and 300 ms misses, after a flush",
                    _ -> rate,
                    (time, random) -> Bottleneck.unlimited(
                            time, at -> random.nextDouble() < (at > START && at < 8 ? 0.9 : 0.05) ? 0.3 : 0.001)));
            all.add(new HarmlessShape(
                    rate + "/s, an upstream that pauses for 500 ms",
                    _ -> rate,
                    (time, _) ->
                            Bottleneck.unlimited(time, at -> 0.02 + (at > START ? Math.max(0, 0.5 - (at % 3)) : 0))));
            for (double latency : new double[] {0.01, 0.3, 1.5}) {
                all.add(new HarmlessShape(
                        "5/s to %d/s at once, on %.2f s".formatted(rate, latency),
                        at -> at < START ? 5 : rate,
                        (time, _) -> Bottleneck.unlimited(time, _ -> latency)));
                all.add(new HarmlessShape(
                        "a burst of %d on an unused route of %.2f s".formatted(rate, latency),
                        at -> at > START && at < START + 0.05 ? 20 * rate : 0,
                        (time, _) -> Bottleneck.unlimited(time, _ -> latency)));
            }
        }
        for (int capacity : Shape.rates(100, 500, 3000)) {
            Map<String, BiFunction<SimulatedTime, Random, Bottleneck>> kinds = new TreeMap<>(Map.of(
                    "workers",
                            (time, random) ->
                                    Bottleneck.workers(time, capacity / 25, () -> random.nextDouble(0.01, 0.07)),
                    "a shared core", (time, _) -> new Bottleneck.SharedCore(time, 1.0 / capacity)));
            for (double latency : new double[] {0.01, 0.3}) {
                all.add(new HarmlessShape(
                        "rising to 60%% of a noisy core for %d/s, behind %.2f s".formatted(capacity, latency),
                        at -> capacity * Math.min(0.6, 0.12 * Math.ceil(at)),
                        (time, random) -> Bottleneck.unlimited(time, _ -> latency)
                                .then(Bottleneck.noisyCore(time, random, capacity))));
            }
            for (double stall : new double[] {0.1, 0.2, 0.3}) {
                all.add(new HarmlessShape(
                        "rising to 70%% of a core for %d/s that stalls for %.1f s, behind 0.3 s"
                                .formatted(capacity, stall),
                        at -> capacity * Math.min(0.7, 0.14 * Math.ceil(at)),
                        (time, random) -> Bottleneck.unlimited(time, _ -> 0.3)
                                .then(Bottleneck.workers(
                                        time, 1, () -> random.nextInt(2 * capacity) == 0 ? stall : 1.0 / capacity))));
            }
            all.add(new HarmlessShape(
                    "a cold JVM that will do %d/s, at 30%%".formatted(capacity),
                    _ -> 0.3 * capacity,
                    (time, _) -> Bottleneck.workers(time, 1, () -> (1 + 9 * Math.exp(-time.now())) / capacity)));
            kinds.forEach((kind, bottleneck) -> {
                String name = "%s for %d/s, ".formatted(kind, capacity);
                all.add(new HarmlessShape(name + "at 80%", _ -> 0.8 * capacity, bottleneck));
                all.add(new HarmlessShape(
                        name + "at 50% with bursts of 0.5 s of work",
                        at -> capacity * (at > START && at % 3 < 0.05 ? 10.5 : 0.5),
                        bottleneck));
                all.add(new HarmlessShape(
                        name + "at 10% with bursts of 0.8 s of work",
                        at -> capacity * (at > START && at % 3 < 0.2 ? 5 : 0.1),
                        bottleneck));
                all.add(new HarmlessShape(
                        name + "at 30% with spells of 2x for 0.6 s",
                        at -> capacity * (at > START && at % 3 < 0.6 ? 2 : 0.3),
                        bottleneck));
            });
        }
        return all;
    }

    @Override
    public List<String> play(Contender limiter, long seed) {
        SimulatedTime time = new SimulatedTime();
        Random random = new Random(seed);
        List<Request> sent = Callers.at(rateAt, 2.5)
                .send(time, random, 20, limiter.guard(time, bottleneck.apply(time, random), Priority.NORMAL));
        while (time.step()) {}

        List<String> misses = new ArrayList<>();
        Shape.check(misses, "served %", Shape.percent(sent, Request.Fate.SERVED), 100, 100);
        return misses;
    }

    @Override
    public String toString() {
        return name;
    }
}
