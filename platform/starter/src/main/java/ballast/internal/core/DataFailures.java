package ballast.internal.core;

import io.lettuce.core.RedisCommandTimeoutException;
import io.lettuce.core.RedisConnectionException;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisLoadingException;
import io.lettuce.core.RedisReadOnlyException;
import io.r2dbc.spi.R2dbcException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/**
 * Tells a database or Redis that cannot be reached from a bug. The status is 503 only if the call was never run, since
 * callers take that as leave to try again.
 */
public final class DataFailures {

    private static final boolean HAS_R2DBC = isPresent("io.r2dbc.spi.R2dbcException");
    private static final boolean HAS_LETTUCE = isPresent("io.lettuce.core.RedisException");

    private DataFailures() {}

    /** Null for any other error, such as a constraint violation. */
    public static @Nullable Problem of(Throwable error) {
        SQLException jdbc = Problems.find(error, SQLException.class);
        if (jdbc != null) {
            return jdbc instanceof SQLTransientConnectionException && jdbc.getSQLState() == null
                    ? new Problem(Cause.DATABASE_BUSY, "No database connection became free in time.", error)
                    : ofSqlState(jdbc.getSQLState(), error);
        }
        Problem problem = HAS_R2DBC ? R2dbc.of(error) : null;
        return problem == null && HAS_LETTUCE ? Lettuce.of(error) : problem;
    }

    /** Class 08 is the SQL standard's "connection exception". 08S01 is MySQL's, and 57P0x are Postgres's shutdowns. */
    private static @Nullable Problem ofSqlState(@Nullable String state, Throwable error) {
        return switch (state) {
            case "08001", "08003", "08004", "57P03" ->
                new Problem(Cause.DATABASE_UNAVAILABLE, "The database cannot be reached.", error);
            case "08000", "08006", "08007", "08S01", "57P01", "57P02" ->
                new Problem(Cause.DATABASE_UNAVAILABLE, 502, "The connection to the database broke.", error);
            case null, default -> null;
        };
    }

    private static boolean isPresent(String name) {
        return ClassUtils.isPresent(name, DataFailures.class.getClassLoader());
    }

    /** Nested, so that it is loaded only with its library. */
    private static final class R2dbc {
        static @Nullable Problem of(Throwable error) {
            R2dbcException found = Problems.find(error, R2dbcException.class);
            if (found == null) {
                return null;
            }
            // How r2dbc-pool reports a connection that had been closed while it was idle.
            return ofSqlState(
                    "Connection validation failed".equals(found.getMessage()) ? "08003" : found.getSqlState(), error);
        }
    }

    private static final class Lettuce {
        static @Nullable Problem of(Throwable error) {
            int status = switch (Problems.find(error, RedisException.class)) {
                case RedisConnectionException _, RedisReadOnlyException _, RedisLoadingException _ -> 503;
                case RedisCommandTimeoutException _ -> 504;
                // Lettuce has no types for a command that it refused to send, or one whose connection broke.
                case RedisException plain
                when plain.getClass() == RedisException.class ->
                    String.valueOf(plain.getMessage()).contains("Commands are") ? 503 : 502;
                case null, default -> 0;
            };
            return status == 0 ? null : new Problem(Cause.REDIS_UNAVAILABLE, status, "Redis is unavailable.", error);
        }
    }
}
