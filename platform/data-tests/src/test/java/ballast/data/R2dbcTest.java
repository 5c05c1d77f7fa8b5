package ballast.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import ballast.Upstreams;
import ballast.autoconfigure.BallastDatabaseAutoConfiguration;
import ballast.autoconfigure.BallastSettingsAutoConfiguration;
import ballast.internal.core.RequestContext;
import ballast.testing.stubs.PostgresServer;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.Result;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.r2dbc.autoconfigure.R2dbcAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.transaction.reactive.TransactionalOperator;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;

class R2dbcTest extends DatabaseContract {

    @Import(Orders.OverR2dbc.class)
    static class WithDirectory {
        @Bean
        WebClient directory(Upstreams upstreams) {
            return upstreams.webClient("directory");
        }
    }

    @AutoClose
    static final PostgresServer postgres = PostgresServer.start();

    @RegisterExtension
    static final PlainService service = new PlainService(
            WithDirectory.class,
            settings(
                    "spring.r2dbc.url=" + postgres.r2dbcUrl(),
                    "ballast.http.routes[0].path=/traced",
                    "ballast.http.routes[0].method=POST",
                    "ballast.http.routes[0].blocking=true",
                    "spring.r2dbc.pool.initial-size=4",
                    "spring.r2dbc.pool.max-size=4"));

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
        return "connectionFactory";
    }

    @Override
    double connectionsInUse() {
        return service.metric("r2dbc.pool.acquired");
    }

    @Test
    void aFactoryWithNoPoolIsGuardedToo() {
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        BallastSettingsAutoConfiguration.class,
                        BallastDatabaseAutoConfiguration.class,
                        R2dbcAutoConfiguration.class))
                .withPropertyValues(
                        "spring.r2dbc.url=" + postgres.r2dbcUrl(),
                        "spring.r2dbc.pool.enabled=false",
                        "ballast.database.timeout=1s")
                .run(context -> {
                    Mono<Integer> query = DatabaseClient.create(context.getBean(ConnectionFactory.class))
                            .sql("select 1")
                            .mapValue(Integer.class)
                            .one();
                    assertThat(query.block()).isOne();
                    postgres.freeze();
                    assertThatThrownBy(() -> query.block(Duration.ofSeconds(10)))
                            .hasRootCauseMessage("The database is not answering.");
                    postgres.thaw();
                    await().ignoreExceptions().until(() -> query.block() == 1);
                });
    }

    @Test
    void aCancelledCallerThatNeverClosesLosesNoConnection() {
        Mono.from(service.bean(ConnectionFactory.class).create())
                .flatMapMany(connection ->
                        connection.createStatement("select pg_sleep(5)").execute())
                .flatMap(Result::getRowsUpdated)
                .take(Duration.ofMillis(200))
                .blockLast();
        await().until(() -> connectionsInUse() == 0);
    }

    @Test
    void aRouteThatMayBlockContinuesOnThePoolAfterAQuery() {
        assertThat(service.send("POST", "/traced", null).body()).startsWith("500 blocking");
    }

    @Test
    void aTransactionMayOutliveItsRequest() {
        RequestContext request = new RequestContext(io.opentelemetry.context.Context.root(), null, null);
        request.end(202);
        Mono<Integer> late = Mono.delay(Duration.ofMillis(400))
                .then(service.bean(DatabaseClient.class)
                        .sql("select 1")
                        .mapValue(Integer.class)
                        .one());

        assertThat(late.as(service.bean(TransactionalOperator.class)::transactional)
                        .contextWrite(context -> context.put(RequestContext.class, request))
                        .block())
                .isOne();
    }

    @Test
    void theTraceSurvivesAQueryAndACommit() {
        String trace = "4bf92f3577b34da6a3ce929d0e0e4736";
        assertThat(service.get("/traced", "traceparent: 00-" + trace + "-00f067aa0ba902b7-01")
                        .body())
                .isEqualTo(trace + " " + trace);
        assertThat(service.upstream("directory").lastHeaders().get("traceparent"))
                .contains(trace);
    }
}
