package ballast.internal.limit;

import static ballast.internal.limit.Shape.check;
import static ballast.internal.limit.Shape.p99;
import static ballast.internal.limit.Shape.percent;
import static ballast.internal.limit.Shape.sentBetween;

import ballast.internal.core.Priority;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Half of capacity, then 20 s at a multiple of it, then half again. */
record OverloadShape(Kind kind, int capacity, double multiple, double patience, int retries) implements Shape {
    private static final double ONSET = 3;
    private static final double END = 23;

    enum Kind {
        FAST_UPSTREAM(0.02),
        UNEVEN_UPSTREAM(0.04),
        SLOW_UPSTREAM(0.2),
        SHARED_CORE(0),
        // Its stalls are its own latency.
        NOISY_CORE(0.15);

        final double latency;

        Kind(double latency) {
            this.latency = latency;
        }
    }

    static List<Shape> all() {
        List<Shape> all = new ArrayList<>();
        for (Kind kind : Kind.values()) {
            for (int capacity : Shape.rates(100, 500, 5000)) {
                for (double multiple : new double[] {1.3, 2, 3, 10}) {
                    for (double patience : new double[] {0.5, 1, 5}) {
                        // The most that one core is expected to be offered.
                        if (capacity * multiple <= 20_000 && (capacity < 5000 || patience == 1)) {
                            all.add(new OverloadShape(kind, capacity, multiple, patience, 0));
                        }
                    }
                }
            }
            all.add(new OverloadShape(kind, 200, 2, 1, 2));
        }
        return all;
    }

    @Override
    public List<String> play(Contender limiter, long seed) {
        SimulatedTime time = new SimulatedTime();
        Random random = new Random(seed);
        int workers = (int) (capacity * kind.latency);
        Bottleneck bottleneck = switch (kind) {
            case FAST_UPSTREAM, SLOW_UPSTREAM -> Bottleneck.workers(time, workers, () -> kind.latency);
            case UNEVEN_UPSTREAM -> Bottleneck.workers(time, workers, () -> kind.latency * random.nextDouble(0.2, 1.8));
            case SHARED_CORE -> new Bottleneck.SharedCore(time, 1.0 / capacity);
            case NOISY_CORE -> Bottleneck.noisyCore(time, random, capacity);
        };
        List<Request> sent = new Callers(
                        "caller",
                        Priority.NORMAL,
                        at -> capacity * (at >= ONSET && at < END ? multiple : 0.5),
                        patience,
                        retries)
                .send(time, random, END + 4, limiter.guard(time, bottleneck, Priority.NORMAL));
        while (time.step()) {}

        List<String> misses = new ArrayList<>();
        List<Request> during = sentBetween(sent, ONSET, END);
        long served = during.stream()
                .filter(request -> request.fate == Request.Fate.SERVED && request.endedAt < END + kind.latency)
                .count();
        check(misses, "goodput %", 100.0 * served / (capacity * (END - ONSET)), 90, 200);
        check(misses, "neither served nor refused %", percent(during, Request.Fate.LOST), 0, 2);
        check(misses, "p99 above its own latency", p99(sentBetween(sent, ONSET + 1, END)) - kind.latency, -1, 0.25);
        check(
                misses,
                "served afterwards %",
                percent(sentBetween(sent, END + 2, END + 4), Request.Fate.SERVED),
                100,
                100);
        return misses;
    }
}
