package ballast.internal.database;

import ballast.internal.core.Traces;
import ballast.internal.runtime.BeanGuards;
import ballast.internal.settings.DatabaseSettings;
import io.micrometer.core.instrument.MeterRegistry;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.Wrapped;
import java.util.function.BooleanSupplier;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Mono;

/** Guards an R2DBC connection pool, or Boot's factory where there is none. */
public final class R2dbcGuard implements BeanGuards.Guard {

    private static final boolean HAS_POOL =
            ClassUtils.isPresent("io.r2dbc.pool.ConnectionPool", R2dbcGuard.class.getClassLoader());
    private static final String BOOTS_FACTORY = "org.springframework.boot.r2dbc.OptionsCapableConnectionFactory";

    private final DatabaseCalls calls;
    private final DatabaseWatchdog watchdog;
    private final Mono<Connection> create;

    private R2dbcGuard(ConnectionFactory factory, DatabaseCalls calls, DatabaseWatchdog watchdog) {
        this.calls = calls;
        this.watchdog = watchdog;
        this.create = Traces.carry(R2dbcCall.acquire(factory, calls));
    }

    /** Null for a factory that is not to be guarded. */
    public static @Nullable R2dbcGuard of(
            String name, ConnectionFactory factory, DatabaseSettings settings, BooleanSupplier started) {
        HealthCheck check = healthCheckOf(factory);
        if (check == null) {
            return null;
        }
        DatabaseCalls calls = new DatabaseCalls(name, settings, settings.queue());
        return new R2dbcGuard(factory, calls, new DatabaseWatchdog(name, calls, check, settings.timeout(), started));
    }

    /** Only a pool and Boot's own factory are known to lead to one database. Another might route between several. */
    private static @Nullable HealthCheck healthCheckOf(ConnectionFactory factory) {
        Object inner = factory;
        while (inner instanceof ConnectionFactory candidate) {
            if (AopUtils.isAopProxy(candidate)) {
                // It is guarded already.
                return null;
            }
            HealthCheck pooled = HAS_POOL ? R2dbcPools.healthCheckOf(candidate) : null;
            if (pooled != null) {
                return pooled;
            }
            inner = candidate instanceof Wrapped<?> wrapper ? wrapper.unwrap() : null;
        }
        return factory.getClass().getName().equals(BOOTS_FACTORY) ? new R2dbcHealthCheck(factory, () -> {}) : null;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        calls.bindTo(registry);
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        return invocation.getMethod().getName().equals("create") ? create : invocation.proceed();
    }

    @Override
    public void close() {
        watchdog.close();
    }
}
