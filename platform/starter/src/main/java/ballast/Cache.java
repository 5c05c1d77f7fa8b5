package ballast;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLEncoder;
import java.util.function.Supplier;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;

/** Values kept in Redis as JSON. Redis is an optimisation: its failures never reach the caller. */
public interface Cache<T> {

    /**
     * The cached value, or else the source's. Concurrent readers of one key share one call to the source, so the key
     * must hold everything that the value depends on, such as the tenant. Errors and empty results are not cached. The
     * shared call times out after the longest deadline of any route.
     */
    Mono<T> read(String key, Supplier<Mono<T>> source);

    /**
     * Runs a change to the source, and evicts the key before passing on the result. A change that fails or is
     * cancelled evicts too. While it may still be applied, as after a time-out, the key is bypassed and evicted again.
     */
    <R> Mono<R> write(String key, Mono<R> change);

    /**
     * Builds a key from several parts, such as a tenant and an id. Different parts never give the same key, whatever
     * they contain.
     */
    static String key(String... parts) {
        return Stream.of(parts).map(part -> URLEncoder.encode(part, UTF_8)).collect(joining(":"));
    }
}
