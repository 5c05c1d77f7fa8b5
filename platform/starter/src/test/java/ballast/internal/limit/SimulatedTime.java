package ballast.internal.limit;

import java.util.PriorityQueue;

/** A clock that jumps from one event to the next. Times are in seconds. */
final class SimulatedTime {
    private record Event(double at, long order, Runnable action) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return at != other.at ? Double.compare(at, other.at) : Long.compare(order, other.order);
        }
    }

    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private double now;
    private long scheduled;

    double now() {
        return now;
    }

    long nanos() {
        return (long) (now * 1e9);
    }

    void after(double delay, Runnable action) {
        events.add(new Event(now + delay, scheduled++, action));
    }

    /** Lets time pass inside an event, as work on an event loop does. Other events happen meanwhile. */
    void advance(double seconds) {
        double until = now + seconds;
        while (!events.isEmpty() && events.peek().at() <= until) {
            step();
        }
        now = until;
    }

    /** False when nothing is left to happen. */
    boolean step() {
        Event next = events.poll();
        if (next != null) {
            now = Math.max(now, next.at());
            next.action().run();
        }
        return next != null;
    }
}
