package ballast.internal.database;

import ballast.internal.core.Problem;
import ballast.internal.core.RequestContext;
import ballast.internal.runtime.BeanGuards;
import ballast.internal.settings.DatabaseSettings;
import com.zaxxer.hikari.HikariDataSource;
import io.micrometer.core.instrument.MeterRegistry;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.function.BooleanSupplier;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** Guards a HikariCP pool. The connections that it hands out are Hikari's own. */
public final class HikariGuard implements BeanGuards.Guard {

    private final DatabaseCalls calls;
    private final DatabaseWatchdog watchdog;

    public HikariGuard(
            String name,
            HikariDataSource pool,
            DatabaseSettings settings,
            int blockingThreads,
            BooleanSupplier started) {
        // Each waiting call holds a thread. Half are kept for other work while an outage is being confirmed.
        calls = new DatabaseCalls(name, settings, Math.ceilDiv(blockingThreads, 2));
        watchdog = new DatabaseWatchdog(name, calls, new HikariHealthCheck(pool), settings.timeout(), started);
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        calls.bindTo(registry);
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        if (!invocation.getMethod().getName().equals("getConnection")) {
            return invocation.proceed();
        }
        JdbcCall call = new JdbcCall();
        Problem refusal = calls.admit(call);
        if (refusal != null) {
            throw refused(refusal);
        }
        try {
            call.connection = (Connection) invocation.proceed();
        } catch (Throwable error) {
            calls.ended(call);
            refusal = call.stopWaiting();
            throw refusal != null ? refused(refusal) : error;
        }
        call.stopWaiting();
        calls.acquired(call);
        return call.connection;
    }

    /** The type that Hikari throws when it has no connection to give. */
    private static SQLException refused(Problem problem) {
        return new SQLTransientConnectionException(problem.detail(), problem);
    }

    @Override
    public void close() {
        watchdog.close();
    }

    private static final class JdbcCall extends DatabaseCall {

        private final Thread thread = Thread.currentThread();
        private volatile @Nullable Connection connection;
        private boolean waiting = true;
        private @Nullable Problem refusal;

        JdbcCall() {
            super(RequestContext.current());
        }

        @Override
        synchronized void refuse(Problem problem) {
            if (waiting) {
                refusal = problem;
                thread.interrupt();
            }
        }

        /** Takes back the interrupt of a refusal, which was meant for Hikari alone. */
        synchronized @Nullable Problem stopWaiting() {
            waiting = false;
            if (refusal != null) {
                Thread.interrupted();
            }
            return refusal;
        }

        @Override
        boolean isFinished() {
            try {
                return connection == null || connection.isClosed();
            } catch (SQLException _) {
                return true;
            }
        }

        /** Reactor interrupts a cancelled task, but a thread that is reading a socket does not notice. */
        @Override
        boolean isAbandoned() {
            return thread.isInterrupted();
        }

        @Override
        void abort() {
            if (connection != null) {
                HikariHealthCheck.abort(connection);
            }
        }
    }
}
