package ballast.internal.database;

import io.r2dbc.pool.ConnectionPool;
import io.r2dbc.pool.PoolMetrics;
import io.r2dbc.spi.ConnectionFactory;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** All use of r2dbc-pool, which a service may not have. */
final class R2dbcPools {

    private R2dbcPools() {}

    /** Null if the factory is no pool. */
    static @Nullable HealthCheck healthCheckOf(ConnectionFactory factory) {
        return factory instanceof ConnectionPool pool
                ? new R2dbcHealthCheck(pool.unwrap(), () -> evictIdleConnections(pool))
                : null;
    }

    private static void evictIdleConnections(ConnectionPool pool) {
        Flux.range(0, pool.getMetrics().map(PoolMetrics::idleSize).orElse(0))
                .flatMap(_ -> pool.create().timeout(HealthCheck.PING_TIMEOUT).onErrorComplete())
                // All are taken first, or the pool would hand out the replacements.
                .collectList()
                .flatMapMany(Flux::fromIterable)
                .flatMap(R2dbcHealthCheck::discard)
                .take(R2dbcHealthCheck.CONNECT_TIMEOUT)
                .blockLast();
    }
}
