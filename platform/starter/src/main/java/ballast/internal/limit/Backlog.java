package ballast.internal.limit;

import static java.util.Objects.requireNonNull;

import ballast.internal.core.Priority;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A queue for each priority. A lower one is served only when the higher ones are empty. Each sheds independently. */
final class Backlog<W extends Waiter> {
    // More than chance queues up, and less than one pass of a flood.
    private static final int MAX_OUTRANKED = 64;

    private final Map<Priority, SheddingQueue<W>> queues = new EnumMap<>(Priority.class);

    /** @param capacity for each priority. Sheddable requests get a quarter of it. */
    Backlog(Duration target, int capacity) {
        for (Priority priority : Priority.ALL) {
            queues.put(
                    priority,
                    new SheddingQueue<>(target, priority == Priority.SHEDDABLE ? Math.ceilDiv(capacity, 4) : capacity));
        }
    }

    SheddingQueue<W> of(Priority priority) {
        return requireNonNull(queues.get(priority));
    }

    /** The highest priority that has waiters. */
    @Nullable
    Priority next() {
        for (Priority priority : Priority.ALL) {
            if (!of(priority).isEmpty()) {
                return priority;
            }
        }
        return null;
    }

    boolean outranksOthers(Priority priority) {
        for (Priority other : Priority.ALL) {
            if (other.compareTo(priority) > 0 && !of(other).isEmpty()) {
                return true;
            }
        }
        return false;
    }

    void keepAtLeast(int batch) {
        queues.values().forEach(queue -> queue.keepAtLeast(batch));
    }

    void shed(long now, Server server) {
        boolean outranked = false;
        for (Priority priority : Priority.ALL) {
            SheddingQueue<W> queue = of(priority);
            queue.shed(now, server);
            if (outranked && server.isSaturated()) {
                // A flood's new connections would take the loop from the higher priority. Normal requests may still
                // queue for a second, as they do after a pause.
                queue.giveWay(now, priority == Priority.SHEDDABLE ? MAX_OUTRANKED : server.maxRate());
            }
            outranked |= !queue.isEmpty();
        }
    }
}
