package ballast.internal.database;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import ballast.internal.core.DataFailures;
import ballast.internal.core.Problems;
import ballast.internal.database.DatabaseCalls.Health;
import ballast.internal.runtime.Background;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;

/**
 * Decides whether a database is answering. When its calls go quiet it gets a health check, and only silence on both
 * is an outage. Time is counted in ticks, so that a pause of this process is not held against the database.
 */
final class DatabaseWatchdog implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(DatabaseWatchdog.class);

    private static final Duration TICK = Duration.ofMillis(100);
    // So a long query costs two pings a second, and an outage two attempts to connect.
    private static final int CHECK_TICKS = 5;
    private static final int DOUBT_TICKS = CHECK_TICKS + 3;

    private final String name;
    private final DatabaseCalls calls;
    private final HealthCheck check;
    private final long downTicks;
    private final ScheduledExecutorService ticker = Background.thread("database-watchdog");
    private final ExecutorService checker = Background.thread("database-check");

    private Future<?> lastCheck = CompletableFuture.completedFuture(true);
    private boolean used;
    private long silentTicks;
    private volatile boolean connectionsLost;
    private volatile String lastFailure = "no reply";

    /** @param started false during start-up, when a migration waits for its database as long as it likes */
    DatabaseWatchdog(String name, DatabaseCalls calls, HealthCheck check, Duration timeout, BooleanSupplier started) {
        this.name = name;
        this.calls = calls;
        this.check = check;
        this.downTicks = Math.max(DOUBT_TICKS, timeout.dividedBy(TICK));
        ticker.scheduleWithFixedDelay(() -> tick(started), TICK.toMillis(), TICK.toMillis(), MILLISECONDS);
    }

    private synchronized void tick(BooleanSupplier started) {
        try {
            calls.sweep();
            if (started.getAsBoolean()) {
                countSilence();
            }
        } catch (RuntimeException e) {
            log.error("The watchdog of the database {} failed", name, e);
        }
    }

    private void countSilence() {
        boolean asked = calls.pollAsked();
        boolean down = calls.health() == Health.DOWN;
        // A call may also end because its connection broke, so only a health check ends an outage.
        if (calls.pollAnswered() && !down) {
            silentTicks = 0;
        } else if (asked || silentTicks > 0) {
            silentTicks++;
        }
        // Connected early, the check shares the fate of the pool's connections, and so notices a failover.
        boolean first = asked && !used;
        used |= asked;
        if ((first || (silentTicks > 0 && silentTicks % CHECK_TICKS == 0)) && lastCheck.isDone()) {
            lastCheck = checker.submit(this::check);
        }
        if (down) {
            return;
        }
        if (silentTicks >= downTicks) {
            log.warn("Refusing calls to the database {} until it answers: {}", name, lastFailure);
            connectionsLost = true;
            calls.setHealth(Health.DOWN);
            calls.suspectAll();
        } else {
            calls.setHealth(silentTicks >= DOUBT_TICKS ? Health.DOUBTFUL : Health.UP);
        }
    }

    private void check() {
        if (!pings() && !connects()) {
            return;
        }
        if (connectionsLost) {
            // After a failover they may lead to a server that will never answer, or close them.
            connectionsLost = false;
            check.evictIdleConnections();
            calls.suspectAll();
        }
        recovered();
    }

    private boolean pings() {
        if (!check.isConnected()) {
            return false;
        }
        try {
            if (check.ping()) {
                return true;
            }
        } catch (SQLException | RuntimeException e) {
            log.debug("A ping of the database {} failed", name, e);
        }
        connectionsLost = true;
        check.disconnect();
        return false;
    }

    /** An error from the server itself, such as too many connections, shows that it is alive. */
    private boolean connects() {
        try {
            check.connect();
            return true;
        } catch (SQLException | RuntimeException e) {
            lastFailure = NestedExceptionUtils.getMostSpecificCause(e).toString();
            return DataFailures.of(e) == null
                    && Problems.find(e, IOException.class) == null
                    && Problems.find(e, TimeoutException.class) == null;
        }
    }

    private synchronized void recovered() {
        if (calls.health() == Health.DOWN) {
            log.info("The database {} is answering again", name);
        }
        silentTicks = 0;
        lastFailure = "no reply";
        calls.setHealth(Health.UP);
    }

    @Override
    public synchronized void close() {
        ticker.shutdownNow();
        checker.execute(check::disconnect);
        checker.shutdown();
    }
}
