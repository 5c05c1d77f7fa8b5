package ballast.internal.limit;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The last second of a queue that has not been empty. Times are in nanoseconds. */
final class QueueHistory {
    static final long SPAN = SECONDS.toNanos(1);
    static final long INTERVAL = SPAN / 10;

    private record Sample(long at, int backlog, long served) {}

    private final List<Sample> samples = new ArrayList<>();
    private long served;
    private double servedPerNano;

    void restart(long now) {
        samples.clear();
        samples.add(new Sample(now, 0, served));
        servedPerNano = 0;
    }

    void served() {
        served++;
    }

    /**
     * Takes a sample, and returns true, if one is due.
     *
     * @param backlog the requests that are waiting or in progress
     */
    boolean sample(long now, int backlog) {
        if (now - samples.getLast().at() < INTERVAL) {
            return false;
        }
        if (isFull()) {
            samples.removeFirst();
        }
        samples.add(new Sample(now, backlog, served));
        servedPerNano = (double) (served - samples.getFirst().served())
                / (now - samples.getFirst().at());
        return true;
    }

    boolean isFull() {
        return samples.size() > SPAN / INTERVAL;
    }

    double servedPerNano() {
        return servedPerNano;
    }

    /**
     * Whether the backlog has grown and is not draining. Closed-loop callers, which wait for each reply, cannot make it
     * grow.
     */
    boolean isGrowing() {
        return samples.size() == 1
                || (grewBy(0.05, samples.getFirst()) && grewBy(-0.3, samples.get(samples.size() / 2 - 1)));
    }

    private boolean grewBy(double shareOfServed, Sample since) {
        Sample last = samples.getLast();
        return last.backlog() - since.backlog() > shareOfServed * (last.served() - since.served());
    }

    /** Whether the JVM or the loop paused once, in which case a long wait is not a sign of overload. */
    boolean spansPause() {
        return IntStream.range(1, samples.size())
                        .filter(n -> samples.get(n).at() - samples.get(n - 1).at() > SPAN / 2)
                        .count()
                == 1;
    }
}
