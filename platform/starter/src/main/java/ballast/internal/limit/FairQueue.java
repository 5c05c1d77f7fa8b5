package ballast.internal.limit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.SequencedSet;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * Serves callers equally (start-time fair queueing). The one to drop is the oldest waiter of the caller that is
 * furthest over its share.
 */
final class FairQueue<W extends Waiter> {
    // Only heavy callers' start tags matter, and those callers are always among the recent ones. About 100 kB.
    private static final int MAX_SAVED_TAGS = 1024;
    // How many requests of head start an idle caller gets over continuously busy ones.
    private static final int CREDIT = 8;

    /** One caller's waiters, oldest first. */
    private final class Flow {
        final String caller;
        final long order = flowsOpened++;
        final SequencedSet<W> waiters = new LinkedHashSet<>();
        long startTag;

        Flow(String caller) {
            this.caller = caller;
            long earliest = virtualTime - CREDIT;
            startTag = Math.max(earliest, requireNonNullElse(savedTags.remove(caller), earliest));
        }
    }

    private final Map<String, Flow> flows = new HashMap<>();
    private final NavigableSet<Flow> toServe =
            new TreeSet<>(Comparator.<Flow>comparingLong(flow -> flow.startTag).thenComparingLong(flow -> flow.order));
    private final NavigableSet<Flow> toDrop =
            new TreeSet<>(Comparator.<Flow>comparingLong(flow -> flow.startTag + flow.waiters.size())
                    .thenComparingLong(flow -> -flow.order));
    private final LinkedHashMap<String, Long> savedTags = new LinkedHashMap<>();
    private long virtualTime;
    private long flowsOpened;

    void add(W waiter) {
        change(flows.computeIfAbsent(waiter.caller(), Flow::new), flow -> flow.waiters.add(waiter));
    }

    void remove(W waiter) {
        change(requireNonNull(flows.get(waiter.caller())), flow -> flow.waiters.remove(waiter));
    }

    /** Removes a waiter from the flow with the lowest start tag: its newest or its oldest. */
    W serve(boolean newest) {
        Flow next = toServe.first();
        W waiter = newest ? next.waiters.getLast() : next.waiters.getFirst();
        virtualTime = Math.max(virtualTime, next.startTag);
        change(next, flow -> {
            flow.waiters.remove(waiter);
            flow.startTag++;
        });
        return waiter;
    }

    W leastDeserving() {
        return toDrop.last().waiters.getFirst();
    }

    private void change(Flow flow, Consumer<Flow> change) {
        toServe.remove(flow);
        toDrop.remove(flow);
        change.accept(flow);
        if (!flow.waiters.isEmpty()) {
            toServe.add(flow);
            toDrop.add(flow);
            return;
        }
        flows.remove(flow.caller);
        savedTags.put(flow.caller, flow.startTag);
        if (savedTags.size() > MAX_SAVED_TAGS) {
            savedTags.pollFirstEntry();
        }
    }
}
