package ballast.internal.limit;

import static ballast.internal.limit.Shape.check;
import static ballast.internal.limit.Shape.p99;
import static ballast.internal.limit.Shape.percent;
import static ballast.internal.limit.Shape.sentBetween;

import ballast.internal.core.Priority;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Overload that does not start with a jump from calm. It is judged once the limiter has had 6 s. */
record ChangeShape(Kind kind, int capacity, double latency, double patience) implements Shape {
    enum Kind {
        FROM_THE_FIRST_REQUEST,
        LOAD_CREEPS_UP,
        CAPACITY_FALLS,
        CAPACITY_COLLAPSES,
        AFTER_A_HANG
    }

    static List<Shape> all() {
        List<Shape> all = new ArrayList<>();
        for (Kind kind : Kind.values()) {
            for (int capacity : Shape.rates(100, 1000)) {
                for (double latency : new double[] {0.02, 0.3}) {
                    all.add(new ChangeShape(kind, capacity, latency, 1));
                    all.add(new ChangeShape(kind, capacity, latency, 5));
                }
            }
        }
        return all;
    }

    @Override
    public List<String> play(Contender limiter, long seed) {
        SimulatedTime time = new SimulatedTime();
        double change = kind == Kind.FROM_THE_FIRST_REQUEST ? 0 : 10;
        int workers = (int) (capacity * latency);
        Bottleneck upstream = Bottleneck.workers(
                time, workers, () -> kind == Kind.CAPACITY_FALLS && time.now() < change ? latency / 3 : latency);
        Bottleneck healthy = Bottleneck.unlimited(time, _ -> latency);
        Bottleneck before = kind == Kind.CAPACITY_COLLAPSES ? healthy : upstream;
        Bottleneck bottleneck = done -> kind == Kind.AFTER_A_HANG && time.now() > 4 && time.now() < change
                ? () -> {}
                : (time.now() < change ? before : upstream).start(done);
        List<Request> sent = Callers.at(
                        at -> capacity
                                * switch (kind) {
                                    case FROM_THE_FIRST_REQUEST -> 3;
                                    case LOAD_CREEPS_UP -> 0.5 + at / 20;
                                    case CAPACITY_FALLS -> 2;
                                    case CAPACITY_COLLAPSES -> at > change - 2 ? 8 : 2;
                                    case AFTER_A_HANG -> at < change ? 0.5 : 2;
                                },
                        patience)
                .send(time, new Random(seed), change + 16, limiter.guard(time, bottleneck, Priority.NORMAL));
        while (time.step()) {}

        List<String> misses = new ArrayList<>();
        List<Request> settled = sentBetween(sent, change + 6, change + 16);
        check(misses, "goodput %", percent(settled, Request.Fate.SERVED) * settled.size() / (10 * capacity), 90, 200);
        check(misses, "neither served nor refused %", percent(settled, Request.Fate.LOST), 0, 2);
        check(misses, "p99 above its own latency", p99(settled) - latency, -1, 0.25);
        return misses;
    }
}
