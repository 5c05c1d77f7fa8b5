package ballast.internal.database;

import java.sql.SQLException;
import java.time.Duration;

/**
 * A connection beside the pool, which tells a frozen database from one that is busy with slow queries or locks. One
 * thread uses it, and may block.
 */
interface HealthCheck {

    // The least that JDBC allows, and a thousand times what a ping takes.
    Duration PING_TIMEOUT = Duration.ofSeconds(1);

    boolean isConnected();

    void connect() throws SQLException;

    /** Whether the connection answered in time. */
    boolean ping() throws SQLException;

    void disconnect();

    /** Has the pool replace its idle connections. */
    void evictIdleConnections();
}
