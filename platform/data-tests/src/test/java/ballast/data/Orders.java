package ballast.data;

import org.slf4j.MDC;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.transaction.reactive.TransactionalOperator;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Services on Boot's own pools. Each runs the SQL that its test gives it. */
final class Orders {

    private Orders() {}

    @SpringBootConfiguration
    @EnableAutoConfiguration(exclude = DataRedisAutoConfiguration.class)
    @Import(Other.class)
    @RestController
    static class OverR2dbc {
        private final DatabaseClient database;
        private final TransactionalOperator transaction;
        private final WebClient directory;

        OverR2dbc(DatabaseClient database, TransactionalOperator transaction, WebClient directory) {
            this.database = database;
            this.transaction = transaction;
            this.directory = directory;
        }

        @GetMapping("/query")
        Mono<String> query(@RequestParam String sql) {
            // With a parameter, as most queries have. The driver runs those in another way.
            return database.sql("with found as (" + sql + ") select * from found where :wanted")
                    .bind("wanted", true)
                    .fetch()
                    .all()
                    .count()
                    .map(String::valueOf);
        }

        @GetMapping("/transaction")
        Mono<String> inTransaction(@RequestParam String sql) {
            return query(sql).as(transaction::transactional);
        }

        @PostMapping("/traced")
        Mono<String> threadAfterQuery() {
            return inTransaction("select generate_series(1, 500)")
                    .map(rows -> rows + " " + Thread.currentThread().getName());
        }

        @GetMapping("/traced")
        Mono<String> traced() {
            return query("select 1")
                    .map(_ -> MDC.get("traceId"))
                    .as(transaction::transactional)
                    .map(inside -> inside + " " + MDC.get("traceId"))
                    .delayUntil(_ -> directory.get().uri("/people/7").retrieve().toBodilessEntity());
        }
    }

    @SpringBootConfiguration
    @EnableAutoConfiguration(
            exclude = DataRedisAutoConfiguration.class,
            excludeName = "org.springframework.boot.r2dbc.autoconfigure.R2dbcAutoConfiguration")
    @Import(Other.class)
    @RestController
    static class OverJdbc {
        private final JdbcClient database;
        private final TransactionTemplate transaction;

        OverJdbc(JdbcClient database, TransactionTemplate transaction) {
            this.database = database;
            this.transaction = transaction;
        }

        @GetMapping("/query")
        Mono<String> query(@RequestParam String sql) {
            return Mono.fromCallable(() -> count(sql)).subscribeOn(Schedulers.boundedElastic());
        }

        @GetMapping("/transaction")
        Mono<String> inTransaction(@RequestParam String sql) {
            return Mono.fromCallable(() -> transaction.execute(_ -> count(sql)))
                    .subscribeOn(Schedulers.boundedElastic());
        }

        private String count(String sql) {
            return String.valueOf(database.sql(sql).query().listOfRows().size());
        }
    }

    @RestController
    static class Other {
        @GetMapping("/other")
        Mono<String> other() {
            return Mono.just("served").publishOn(Schedulers.boundedElastic());
        }
    }
}
