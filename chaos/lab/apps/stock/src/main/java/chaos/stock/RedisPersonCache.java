package chaos.stock;

import chaos.routes.Person;
import chaos.routes.PersonCache;
import java.time.Duration;
import java.util.function.Supplier;
import org.springframework.data.redis.connection.ReactiveRedisConnectionFactory;
import org.springframework.data.redis.core.ReactiveRedisTemplate;
import org.springframework.data.redis.core.ReactiveValueOperations;
import org.springframework.data.redis.serializer.JacksonJsonRedisSerializer;
import org.springframework.data.redis.serializer.RedisSerializationContext;
import org.springframework.data.redis.serializer.RedisSerializer;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;

/** Cache-aside on Spring Data's reactive template. */
@Component
class RedisPersonCache implements PersonCache {

    private static final Duration TTL = Duration.ofSeconds(60);

    private final ReactiveValueOperations<String, Person> redis;

    RedisPersonCache(ReactiveRedisConnectionFactory connections) {
        var json = RedisSerializationContext.<String, Person>newSerializationContext(RedisSerializer.string())
                .value(new JacksonJsonRedisSerializer<>(Person.class))
                .build();
        redis = new ReactiveRedisTemplate<>(connections, json).opsForValue();
    }

    @Override
    public Mono<Person> read(String id, Supplier<Mono<Person>> source) {
        return redis.get(key(id))
                .switchIfEmpty(Mono.defer(source).delayUntil(person -> redis.set(key(id), person, TTL)));
    }

    @Override
    public Mono<Person> write(String id, Mono<Person> change) {
        return change.delayUntil(_ -> redis.delete(key(id)));
    }

    private static String key(String id) {
        return "people:" + id;
    }
}
