package ballast.internal.cache;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Function;
import java.util.function.LongSupplier;

/** The keys that Redis may still hold a stale value for. Reads bypass them, and their evictions are tried again. */
final class PendingEvictions {

    // 128 kB. With 1,000 overflowed keys, hash collisions make 6% of the other keys bypass the cache.
    private static final int OVERFLOW_SLOTS = 16_384;

    // Each eviction takes three commands, and must leave room for reads in the connections' queues.
    private static final int MAX_PER_ROUND = 1000;

    /** Compared by identity, so that an old eviction that completes late cannot clear a newer one. */
    private static final class Pending {

        final long settledAt;
        final long harmlessAt;

        Pending(long settledAt, long harmlessAt) {
            this.settledAt = settledAt;
            this.harmlessAt = harmlessAt;
        }
    }

    private final ConcurrentMap<String, Pending> keys = new ConcurrentHashMap<>();
    private final Function<String, CompletableFuture<?>> evict;
    private final int limit;
    private final Duration staleFor;
    private final LongSupplier nanoTime;

    // For keys over the limit: when bypassing ends, indexed by key hash. Other keys are bypassed only on a collision.
    private final AtomicLongArray overflow = new AtomicLongArray(OVERFLOW_SLOTS);
    private final long origin;
    private int rounds;

    /** @param staleFor how long a value that was not evicted can last */
    PendingEvictions(
            Function<String, CompletableFuture<?>> evict, int limit, Duration staleFor, LongSupplier nanoTime) {
        this.evict = evict;
        this.limit = limit;
        this.staleFor = staleFor;
        this.nanoTime = nanoTime;
        this.origin = nanoTime.getAsLong();
    }

    void failed(String key) {
        add(key, Duration.ZERO, staleFor);
    }

    /** @param settling how long the change may still be applied at the source. Meanwhile the key is evicted repeatedly. */
    void unsettled(String key, Duration settling) {
        add(key, settling, settling);
    }

    private void add(String key, Duration settling, Duration bypassIfFull) {
        long now = nanoTime.getAsLong();
        long settledAt = now + settling.toNanos();
        long harmlessAt = settledAt + staleFor.toNanos();
        if (keys.size() >= limit && !keys.containsKey(key)) {
            overflow.accumulateAndGet(slot(key), now - origin + bypassIfFull.toNanos(), Math::max);
            return;
        }
        keys.merge(
                key,
                new Pending(settledAt, harmlessAt),
                (old, added) -> old.settledAt - settledAt > 0 ? new Pending(old.settledAt, old.harmlessAt) : added);
    }

    boolean covers(String key) {
        return keys.containsKey(key) || overflow.get(slot(key)) > nanoTime.getAsLong() - origin;
    }

    private static int slot(String key) {
        return Math.floorMod(key.hashCode(), OVERFLOW_SLOTS);
    }

    int size() {
        return keys.size();
    }

    void retry() {
        long now = nanoTime.getAsLong();
        keys.values().removeIf(pending -> now - pending.harmlessAt >= 0);
        List<Map.Entry<String, Pending>> due = new ArrayList<>(keys.entrySet());
        // Rotates the list, so that no key is starved.
        Collections.rotate(due, -MAX_PER_ROUND * rounds++);
        for (Map.Entry<String, Pending> entry : due.subList(0, Math.min(due.size(), MAX_PER_ROUND))) {
            Pending pending = entry.getValue();
            evict.apply(entry.getKey()).thenRun(() -> {
                if (now - pending.settledAt >= 0) {
                    keys.remove(entry.getKey(), pending);
                }
            });
        }
    }
}
