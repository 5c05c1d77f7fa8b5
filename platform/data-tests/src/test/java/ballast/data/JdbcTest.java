package ballast.data;

import ballast.testing.stubs.PostgresServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.extension.RegisterExtension;

class JdbcTest extends DatabaseContract {

    @AutoClose
    static final PostgresServer postgres = PostgresServer.start();

    @RegisterExtension
    static final PlainService service = new PlainService(
            Orders.OverJdbc.class,
            settings("spring.datasource.url=" + postgres.jdbcUrl(), "spring.datasource.hikari.maximum-pool-size=4"));

    @Override
    PlainService service() {
        return service;
    }

    @Override
    PostgresServer postgres() {
        return postgres;
    }

    @Override
    String poolName() {
        return "dataSource";
    }

    @Override
    double connectionsInUse() {
        return service.metric("jdbc.connections.active");
    }
}
