package ballast.internal.client;

import ballast.internal.client.Outcome.BreakerEffect;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Selects the calls that an open breaker may refuse: those whose record (the resource requested), endpoint or whole
 * upstream has recently had only failures, for this caller or for several. One failing caller, record or endpoint
 * therefore cannot block the upstream for the others.
 */
final class Suspects {

    /** Each part is compared by {@code equals}. */
    record Call(Object endpoint, Object record, Object caller) {}

    // The threshold for failures of one record, and for distinct failing callers or endpoints. One or two may be
    // chance, or caused by a single caller.
    private static final int SEVERAL = 3;
    // A target with both a failure and a success this recently is overloaded or partly broken, and still worth calling.
    private static final long MIXED_NANOS = Duration.ofSeconds(2).toNanos();
    // The most records, and the most endpoints, that are tracked. Calls to an evicted one are simply allowed again.
    private static final int MAX_STREAKS = 1024;

    private final int minimumCalls;
    private final long memoryNanos;
    private final LongSupplier clock;
    private final SequencedMap<Object, Streak> records = new LinkedHashMap<>();
    private final SequencedMap<Object, Streak> endpoints = new LinkedHashMap<>();
    private final Streak upstream;
    private int unreachable;
    private volatile long quietFrom;

    /** @param memory how long a failure counts. It must span the time from one round of trial calls to the next. */
    Suspects(int minimumCalls, Duration memory, LongSupplier nanoClock) {
        this.minimumCalls = minimumCalls;
        memoryNanos = memory.toNanos();
        clock = nanoClock;
        quietFrom = clock.getAsLong();
        upstream = new Streak(quietFrom);
    }

    /** Whether there is no recent failure, so that a success need not be recorded. Lock-free. */
    boolean isQuiet() {
        return clock.getAsLong() - quietFrom >= 0;
    }

    synchronized boolean includes(Call call) {
        long now = clock.getAsLong();
        int several = Math.min(SEVERAL, minimumCalls);
        if (unreachable >= several && !isQuiet() && !upstream.isMixed(now)) {
            return true;
        }
        Streak record = records.get(call.record());
        Streak endpoint = endpoints.get(call.endpoint());
        return (record != null && record.covers(call, now) && record.failures >= several)
                || (endpoint != null && endpoint.covers(call, now) && endpoint.isWide(Math.min(2, several), now))
                || (upstream.covers(call, now) && upstream.isWide(SEVERAL, now));
    }

    synchronized void record(Call call, BreakerEffect effect) {
        long now = clock.getAsLong();
        switch (effect) {
            case IGNORED -> {}
            case SUCCESS -> {
                succeeded(records.get(call.record()), now);
                succeeded(endpoints.get(call.endpoint()), now);
                succeeded(upstream, now);
                unreachable = 0;
            }
            case UNREACHABLE -> {
                unreachable = isQuiet() ? 1 : Math.min(SEVERAL, unreachable + 1);
                quietFrom = now + memoryNanos;
            }
            case FAILURE, UNAVAILABLE -> {
                unreachable = 0;
                quietFrom = now + memoryNanos;
                upstream.failed(call, call.endpoint(), now);
                Streak endpoint = streak(endpoints, call.endpoint(), now);
                endpoint.failed(call, call.record(), now);
                // Load shedding is not specific to a record, so a 503 among successes does not count against the
                // record.
                if (effect == BreakerEffect.FAILURE || !endpoint.isMixed(now)) {
                    streak(records, call.record(), now).failed(call, call.record(), now);
                }
            }
        }
    }

    synchronized int size() {
        return records.size() + endpoints.size();
    }

    private void succeeded(@Nullable Streak streak, long now) {
        if (streak == null) {
            return;
        }
        if (!streak.hasLapsed(now) || unreachable > 0) {
            streak.mixedUntil = now + MIXED_NANOS;
        }
        streak.clear();
    }

    private Streak streak(SequencedMap<Object, Streak> streaks, Object key, long now) {
        Streak streak = streaks.get(key);
        if (streak == null) {
            while (streaks.size() >= MAX_STREAKS
                    || (!streaks.isEmpty() && now - streaks.firstEntry().getValue().failedAt >= memoryNanos)) {
                streaks.pollFirstEntry();
            }
            streak = new Streak(now);
        }
        streaks.putLast(key, streak);
        return streak;
    }

    /** The failures of one record, endpoint or upstream since its last success. */
    private final class Streak {
        private final Set<Object> failedRecords = new HashSet<>();
        // The last few that failed, with the time of each. An upstream's parts are endpoints, and an endpoint's are
        // records.
        private final SequencedMap<Object, Long> parts = new LinkedHashMap<>();
        private final SequencedMap<Object, Long> callers = new LinkedHashMap<>();
        private long failures;
        private long failedAt;
        private long mixedUntil;

        Streak(long now) {
            failedAt = now;
            mixedUntil = now;
        }

        void failed(Call call, Object part, long now) {
            if (hasLapsed(now)) {
                clear();
            }
            failures++;
            failedAt = now;
            if (failedRecords.size() < minimumCalls) {
                failedRecords.add(call.record());
            }
            trackLatest(parts, part, now);
            trackLatest(callers, call.caller(), now);
        }

        void clear() {
            failures = 0;
            failedRecords.clear();
            parts.clear();
            callers.clear();
        }

        boolean hasLapsed(long now) {
            return failures == 0 || now - failedAt >= memoryNanos;
        }

        boolean isMixed(long now) {
            return now - mixedUntil < 0;
        }

        boolean covers(Call call, long now) {
            return !hasLapsed(now)
                    && !isMixed(now)
                    && (callers.containsKey(call.caller()) || recent(callers, now) == SEVERAL);
        }

        /**
         * Whether the failures span enough parts. Only recent ones count, or one broken part that takes every trial
         * call would keep the rest blocked.
         */
        boolean isWide(int leastParts, long now) {
            return failedRecords.size() >= minimumCalls && recent(parts, now) >= leastParts;
        }

        private int recent(SequencedMap<Object, Long> latest, long now) {
            int count = 0;
            for (long at : latest.values()) {
                count += now - at < memoryNanos ? 1 : 0;
            }
            return count;
        }

        private static void trackLatest(SequencedMap<Object, Long> latest, Object key, long now) {
            latest.putLast(key, now);
            if (latest.size() > SEVERAL) {
                latest.pollFirstEntry();
            }
        }
    }
}
