package ballast.autoconfigure;

import static java.util.Objects.requireNonNullElse;

import ballast.internal.database.HikariGuard;
import ballast.internal.database.R2dbcGuard;
import ballast.internal.database.R2dbcHealthCheck;
import ballast.internal.runtime.BeanGuards;
import ballast.internal.runtime.ThreadSizes;
import ballast.internal.settings.Settings;
import com.zaxxer.hikari.HikariConfigMXBean;
import com.zaxxer.hikari.HikariDataSource;
import io.r2dbc.spi.ConnectionFactory;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.jdbc.DataSourceUnwrapper;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;
import org.springframework.boot.jdbc.metadata.HikariDataSourcePoolMetadata;
import org.springframework.boot.r2dbc.autoconfigure.R2dbcProperties;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Guards each HikariCP and R2DBC pool that is a bean. */
@AutoConfiguration(beforeName = "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration")
public final class BallastDatabaseAutoConfiguration {

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(HikariDataSource.class)
    static final class Jdbc {
        private Jdbc() {}

        @Bean
        static BeanGuards<HikariDataSource> ballastHikariGuards(
                ObjectProvider<Settings> settings,
                ObjectProvider<ThreadSizes> sizes,
                ConfigurableApplicationContext context) {
            return new BeanGuards<>(
                    HikariDataSource.class,
                    (name, pool) -> new HikariGuard(
                            name,
                            pool,
                            settings.getObject().database(),
                            sizes.getObject().blockingThreads(),
                            context::isRunning));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({HikariDataSource.class, HikariDataSourcePoolMetadata.class})
    static final class BootsJdbcMetrics {

        /** Boot's own provider reads a private field, which a proxy lacks. This one is registered before it. */
        @Bean
        DataSourcePoolMetadataProvider ballastHikariPoolMetadata() {
            return source -> {
                HikariDataSource pool =
                        DataSourceUnwrapper.unwrap(source, HikariConfigMXBean.class, HikariDataSource.class);
                return pool != null && AopProxyUtils.getSingletonTarget(pool) instanceof HikariDataSource target
                        ? new HikariDataSourcePoolMetadata(target)
                        : null;
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConnectionFactory.class)
    static final class R2dbc {
        private R2dbc() {}

        @Bean
        static BeanGuards<ConnectionFactory> ballastR2dbcGuards(
                ObjectProvider<Settings> settings, ConfigurableApplicationContext context) {
            return new BeanGuards<>(
                    ConnectionFactory.class,
                    (name, factory) ->
                            R2dbcGuard.of(name, factory, settings.getObject().database(), context::isRunning));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(R2dbcProperties.class)
    static final class BootsR2dbcPool {
        private BootsR2dbcPool() {}

        /**
         * Without these limits, a connection that a frozen server accepted keeps its place in the pool for ever. They
         * are not default properties, since Boot refuses any of those beside an r2dbc:pool: URL.
         */
        @Bean
        static BeanPostProcessor ballastR2dbcPoolTimeouts() {
            return new BeanPostProcessor() {
                @Override
                public Object postProcessAfterInitialization(Object bean, String name) {
                    if (bean instanceof R2dbcProperties properties) {
                        R2dbcProperties.Pool pool = properties.getPool();
                        pool.setMaxCreateConnectionTime(requireNonNullElse(
                                pool.getMaxCreateConnectionTime(), R2dbcHealthCheck.CONNECT_TIMEOUT));
                        pool.setMaxValidationTime(
                                requireNonNullElse(pool.getMaxValidationTime(), R2dbcHealthCheck.CONNECT_TIMEOUT));
                    }
                    return bean;
                }
            };
        }
    }
}
