package chaos.database;

import com.zaxxer.hikari.HikariDataSource;
import io.r2dbc.pool.ConnectionPool;
import io.r2dbc.pool.ConnectionPoolConfiguration;
import io.r2dbc.spi.ConnectionFactories;
import io.r2dbc.spi.ConnectionFactory;
import javax.sql.DataSource;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The same query over R2DBC and JDBC. The pools are no default candidates, so a service's own stay as they are. */
@RestController
class DatabaseRoutes {
    private static final String QUERY = "select current_database()";

    private final DatabaseClient r2dbc;
    private final JdbcClient jdbc;

    DatabaseRoutes(@Qualifier("r2dbcPool") ConnectionFactory r2dbcPool, @Qualifier("jdbcPool") DataSource jdbcPool) {
        r2dbc = DatabaseClient.create(r2dbcPool);
        jdbc = JdbcClient.create(jdbcPool);
    }

    @Bean(defaultCandidate = false)
    static ConnectionPool r2dbcPool(@Value("${CHAOS_R2DBC_URL}") String url) {
        return new ConnectionPool(ConnectionPoolConfiguration.builder(ConnectionFactories.get(url))
                .build());
    }

    @Bean(defaultCandidate = false)
    static HikariDataSource jdbcPool(@Value("${CHAOS_JDBC_URL}") String url) {
        HikariDataSource pool = new HikariDataSource();
        pool.setDriverClassName("org.postgresql.Driver");
        pool.setJdbcUrl(url);
        return pool;
    }

    @Bean
    static Customizer<ServerHttpSecurity.AuthorizeExchangeSpec> drillDatabaseAccess() {
        return rules -> rules.pathMatchers("/drill/r2dbc", "/drill/jdbc").authenticated();
    }

    @GetMapping("/drill/r2dbc")
    Mono<String> overR2dbc() {
        return r2dbc.sql(QUERY).mapValue(String.class).one();
    }

    @GetMapping("/drill/jdbc")
    Mono<String> overJdbc() {
        return Mono.fromCallable(() -> jdbc.sql(QUERY).query(String.class).single())
                .subscribeOn(Schedulers.boundedElastic());
    }
}
