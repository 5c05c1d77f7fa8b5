package chaos.routes;

import java.util.function.Supplier;
import reactor.core.publisher.Mono;

/** People in Redis for 60 s. Each build supplies one, and two WebClient beans: {@code directory} and {@code other}. */
public interface PersonCache {

    Mono<Person> read(String id, Supplier<Mono<Person>> source);

    /** Runs the change and evicts the person. */
    Mono<Person> write(String id, Mono<Person> change);
}
