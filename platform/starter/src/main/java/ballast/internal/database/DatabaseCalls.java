package ballast.internal.database;

import ballast.internal.core.Cause;
import ballast.internal.core.Problem;
import ballast.internal.core.RequestContext;
import ballast.internal.settings.DatabaseSettings;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * The calls on one pool, and which of them to refuse. They wait in the pool's own queue, so its settings and metrics
 * keep their meaning. A call that has a connection is never cut while anyone waits for it.
 */
final class DatabaseCalls {

    enum Health {
        UP,
        /** A health check is overdue. */
        DOUBTFUL,
        DOWN
    }

    // A queue that has lasted this much of a deadline is no burst. The rest leaves time to answer 503 and not 504.
    private static final double BURST_SHARE = 0.9;

    private final String name;
    private final DatabaseSettings settings;
    private final int queueInDoubt;
    private final LongAdder unavailable = new LongAdder();
    private final LongAdder busy = new LongAdder();

    // With the time at which each began to wait.
    private final Map<DatabaseCall, Long> waiting = new HashMap<>();
    private final Set<DatabaseCall> running = new HashSet<>();
    private int waitingRequests;
    private long queuedSince;
    private volatile Health health = Health.UP;
    private volatile boolean asked;
    private volatile boolean answered;

    /** @param queueInDoubt how many may wait while a health check is overdue */
    DatabaseCalls(String name, DatabaseSettings settings, int queueInDoubt) {
        this.name = name;
        this.settings = settings;
        this.queueInDoubt = Math.min(queueInDoubt, settings.queue());
    }

    void bindTo(MeterRegistry registry) {
        registry.more()
                .counter("ballast.database.refused", Tags.of("name", name, "reason", "unavailable"), unavailable);
        registry.more().counter("ballast.database.refused", Tags.of("name", name, "reason", "busy"), busy);
        Gauge.builder("ballast.database.available", () -> health == Health.DOWN ? 0 : 1)
                .tag("name", name)
                .register(registry);
        Gauge.builder("ballast.database.waiting", this::waitingCount)
                .tag("name", name)
                .register(registry);
    }

    /** Returns the refusal, or null if the call may ask the pool. It must then be ended. */
    synchronized @Nullable Problem admit(DatabaseCall call) {
        asked = true;
        if (health == Health.DOWN || (health == Health.DOUBTFUL && waiting.size() >= queueInDoubt)) {
            return unavailable();
        }
        if (waiting.size() >= settings.queue()) {
            return busy();
        }
        long now = System.nanoTime();
        waiting.put(call, now);
        if (call.request != null && waitingRequests++ == 0) {
            queuedSince = now;
        }
        return null;
    }

    synchronized void acquired(DatabaseCall call) {
        stopWaiting(call);
        running.add(call);
    }

    synchronized void ended(DatabaseCall call) {
        stopWaiting(call);
        running.remove(call);
    }

    void answered() {
        answered = true;
    }

    /** Whether the database has answered since this was last asked. */
    boolean pollAnswered() {
        boolean was = answered;
        answered = false;
        return was;
    }

    /** Whether anything has needed the database since this was last asked. */
    synchronized boolean pollAsked() {
        boolean was = asked || !waiting.isEmpty() || !running.isEmpty();
        asked = false;
        return was;
    }

    Health health() {
        return health;
    }

    void setHealth(Health health) {
        this.health = health;
    }

    synchronized void suspectAll() {
        running.forEach(call -> call.suspect = true);
    }

    /** Refuses the calls that have waited too long, and frees the connections that will never answer. */
    void sweep() {
        overdue().forEach((call, problem) -> call.refuse(problem));
        for (DatabaseCall call : runningNow()) {
            if (call.isFinished()) {
                ended(call);
                answered();
            } else if (call.isLeaked() || (call.suspect && call.isAbandoned())) {
                ended(call);
                call.abort();
            }
        }
    }

    private synchronized Map<DatabaseCall, Problem> overdue() {
        long now = System.nanoTime();
        Map<DatabaseCall, Problem> overdue = new HashMap<>();
        waiting.forEach((call, since) -> {
            if (health == Health.DOWN) {
                overdue.put(call, unavailable());
            } else if (now - since > settings.maxWait().toNanos() && outlastsBurst(call.request, now)) {
                overdue.put(call, busy());
            }
        });
        overdue.keySet().forEach(this::stopWaiting);
        return overdue;
    }

    /** Work outside a request, after it or for a stream has no deadline, and waits as long as its pool lets it. */
    private boolean outlastsBurst(@Nullable RequestContext request, long now) {
        if (request == null || request.hasEnded() || request.isStreaming()) {
            return false;
        }
        long allowed = request.timeLeft().toNanos() + now - request.handlingSince();
        return now - queuedSince > BURST_SHARE * allowed;
    }

    private void stopWaiting(DatabaseCall call) {
        if (waiting.remove(call) != null && call.request != null) {
            waitingRequests--;
        }
    }

    private synchronized List<DatabaseCall> runningNow() {
        return List.copyOf(running);
    }

    private synchronized int waitingCount() {
        return waiting.size();
    }

    private Problem unavailable() {
        unavailable.increment();
        return new Problem(Cause.DATABASE_UNAVAILABLE, "The database is not answering.");
    }

    private Problem busy() {
        busy.increment();
        return new Problem(Cause.DATABASE_BUSY, "Too many calls are waiting for a database connection.");
    }
}
