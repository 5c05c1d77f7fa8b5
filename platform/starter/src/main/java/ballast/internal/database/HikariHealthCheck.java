package ballast.internal.database;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.zaxxer.hikari.HikariCredentialsProvider;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import com.zaxxer.hikari.util.Credentials;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Connects as the pool does. */
final class HikariHealthCheck implements HealthCheck {

    private static final Logger log = LoggerFactory.getLogger(HikariHealthCheck.class);

    // Some drivers ignore the login time-out that Hikari sets, and would wait for ever on a silent server.
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);

    private final HikariDataSource source;
    private @Nullable Connection connection;

    HikariHealthCheck(HikariDataSource source) {
        this.source = source;
    }

    /** Unlike close(), this waits neither for a running statement nor for the server. */
    static void abort(Connection connection) {
        try {
            connection.abort(Thread::startVirtualThread);
        } catch (SQLException e) {
            log.debug("Could not abort a connection", e);
        }
    }

    @Override
    public boolean isConnected() {
        return connection != null;
    }

    @Override
    public void connect() {
        CompletableFuture<Connection> opened = new CompletableFuture<>();
        // Interrupting a virtual thread closes the socket that it waits on.
        Thread opener = Thread.startVirtualThread(() -> {
            try {
                Connection made = open();
                if (!opened.complete(made)) {
                    abort(made);
                }
            } catch (SQLException | RuntimeException e) {
                opened.completeExceptionally(e);
            }
        });
        try {
            connection =
                    opened.orTimeout(CONNECT_TIMEOUT.toMillis(), MILLISECONDS).join();
        } finally {
            opener.interrupt();
        }
    }

    private Connection open() throws SQLException {
        if (source.getHikariPoolMXBean() == null) {
            // The pool starts with its first connection.
            source.getConnection().close();
        }
        DataSource driver = ((HikariPool) source.getHikariPoolMXBean()).getUnwrappedDataSource();
        HikariCredentialsProvider provider = source.getCredentialsProvider();
        Credentials credentials = provider != null ? provider.getCredentials() : source.getCredentials();
        return credentials.getUsername() == null
                ? driver.getConnection()
                : driver.getConnection(credentials.getUsername(), credentials.getPassword());
    }

    @Override
    public boolean ping() throws SQLException {
        return connection != null && connection.isValid((int) PING_TIMEOUT.toSeconds());
    }

    @Override
    public void disconnect() {
        Connection old = connection;
        connection = null;
        if (old != null) {
            // Some drivers, such as H2's, ignore an abort.
            try (old) {
                abort(old);
            } catch (SQLException e) {
                log.debug("Could not close a connection", e);
            }
        }
    }

    @Override
    public void evictIdleConnections() {
        if (source.getHikariPoolMXBean() instanceof HikariPool pool) {
            pool.softEvictConnections();
        }
    }
}
