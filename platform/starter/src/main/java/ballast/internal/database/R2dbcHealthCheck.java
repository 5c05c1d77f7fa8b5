package ballast.internal.database;

import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.ValidationDepth;
import io.r2dbc.spi.Wrapped;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Connects through the driver's own factory. */
public final class R2dbcHealthCheck implements HealthCheck {

    // Ample for TLS and a login, and the most that an attempt on a frozen server delays recovery.
    public static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);

    private final ConnectionFactory driver;
    private final Runnable eviction;
    private @Nullable Connection connection;

    R2dbcHealthCheck(ConnectionFactory driver, Runnable eviction) {
        this.driver = driver;
        this.eviction = eviction;
    }

    /** A pool has no eviction to call, but it drops a connection that comes back closed. */
    static Mono<Void> discard(Connection pooled) {
        return pooled instanceof Wrapped<?> wrapper && wrapper.unwrap() instanceof Connection underlying
                ? close(underlying).then(close(pooled))
                : close(pooled);
    }

    static Mono<Void> close(Connection connection) {
        return Mono.defer(() -> Mono.from(connection.close())).onErrorComplete();
    }

    @Override
    public boolean isConnected() {
        return connection != null;
    }

    @Override
    public void connect() {
        connection = Mono.from(driver.create()).block(CONNECT_TIMEOUT);
    }

    @Override
    public boolean ping() {
        return connection != null
                && Mono.from(connection.validate(ValidationDepth.REMOTE))
                        .blockOptional(PING_TIMEOUT)
                        .orElse(false);
    }

    @Override
    public void disconnect() {
        if (connection != null) {
            close(connection).subscribe();
            connection = null;
        }
    }

    @Override
    public void evictIdleConnections() {
        eviction.run();
    }
}
