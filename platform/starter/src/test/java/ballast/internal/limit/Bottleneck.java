package ballast.internal.limit;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.function.DoubleSupplier;
import java.util.function.DoubleUnaryOperator;

/** What a simulated route waits for. */
interface Bottleneck {
    /** @return what to run if the caller hangs up */
    Runnable start(Runnable done);

    /** Workers behind one queue, which work on for callers that have gone, as most upstreams do. */
    static Bottleneck workers(SimulatedTime time, int workers, DoubleSupplier work) {
        PriorityQueue<Double> freeAt = new PriorityQueue<>(Collections.nCopies(workers, 0.0));
        return done -> {
            double end = Math.max(time.now(), freeAt.remove()) + work.getAsDouble();
            freeAt.add(end);
            time.after(end - time.now(), done);
            return () -> {};
        };
    }

    /** One core of a busy machine. It runs at two speeds in turn, and stops for 150 ms every few seconds. */
    static Bottleneck noisyCore(SimulatedTime time, Random random, int capacity) {
        return workers(
                time,
                1,
                () -> random.nextInt(4 * capacity) == 0 ? 0.15 : (time.now() % 1.7 < 0.4 ? 1.6 : 0.82) / capacity);
    }

    /** This one, and then the next. */
    default Bottleneck then(Bottleneck next) {
        return done -> start(() -> next.start(done));
    }

    /** Takes any number at once, with a latency that depends only on the time. */
    static Bottleneck unlimited(SimulatedTime time, DoubleUnaryOperator latencyAt) {
        return done -> {
            time.after(latencyAt.applyAsDouble(time.now()), done);
            return () -> {};
        };
    }

    /** One core that all requests in progress share equally, so that too many all finish late. */
    final class SharedCore implements Bottleneck {
        private final SimulatedTime time;
        private final double work;
        // By the work that every request has had when this one is done.
        private final LinkedHashMap<Runnable, Double> running = new LinkedHashMap<>();
        private double workEach;
        private double updatedAt;
        private long version;

        SharedCore(SimulatedTime time, double work) {
            this.time = time;
            this.work = work;
        }

        @Override
        public Runnable start(Runnable done) {
            change(() -> running.put(done, workEach + work));
            return () -> change(() -> running.remove(done));
        }

        private void change(Runnable change) {
            workEach += running.isEmpty() ? 0 : (time.now() - updatedAt) / running.size();
            updatedAt = time.now();
            change.run();
            long current = ++version;
            if (!running.isEmpty()) {
                Map.Entry<Runnable, Double> next = running.firstEntry();
                time.after(Math.max(0, next.getValue() - workEach) * running.size(), () -> {
                    if (version == current) {
                        change(running::pollFirstEntry);
                        next.getKey().run();
                    }
                });
            }
        }
    }
}
