package chaos.stock;

import chaos.routes.Person;
import chaos.routes.PersonCache;
import java.util.function.Supplier;
import org.springframework.boot.jackson.autoconfigure.JsonFactoryBuilderCustomizer;
import org.springframework.boot.webclient.WebClientCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;
import org.springframework.context.annotation.Profile;
import org.springframework.http.HttpStatusCode;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import tools.jackson.core.util.JsonRecyclerPools;

/** The code changes of the well-known tuning advice. Its JVM flags come from the harness. */
@Profile("old-advice")
@Configuration(proxyBeanMethods = false)
class OldAdvice {

    @Bean
    WebFilter handlersOnBoundedElastic() {
        return (exchange, chain) -> chain.filter(exchange).subscribeOn(Schedulers.boundedElastic());
    }

    @Bean
    WebClientCustomizer callsOnBoundedElastic() {
        return builder -> builder.filter((request, next) -> offload(next.exchange(request)));
    }

    @Bean
    @Primary
    PersonCache cacheOnBoundedElastic(RedisPersonCache cache) {
        return new PersonCache() {
            @Override
            public Mono<Person> read(String id, Supplier<Mono<Person>> source) {
                return offload(cache.read(id, source));
            }

            @Override
            public Mono<Person> write(String id, Mono<Person> change) {
                return offload(cache.write(id, change));
            }
        };
    }

    /** As advised: the release is never subscribed to, and an empty body maps to no error at all. */
    @Bean
    WebClientCustomizer errorFromBody() {
        return builder -> builder.defaultStatusHandler(HttpStatusCode::isError, response -> {
            var _ = response.releaseBody();
            return response.bodyToMono(String.class).map(IllegalStateException::new);
        });
    }

    @Bean
    JsonFactoryBuilderCustomizer noBufferRecycling() {
        return factory -> factory.recyclerPool(JsonRecyclerPools.nonRecyclingPool());
    }

    private static <T> Mono<T> offload(Mono<T> io) {
        return io.subscribeOn(Schedulers.boundedElastic()).publishOn(Schedulers.boundedElastic());
    }
}
