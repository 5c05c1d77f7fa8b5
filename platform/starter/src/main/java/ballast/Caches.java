package ballast;

import java.time.Duration;
import org.springframework.core.ParameterizedTypeReference;

/** Makes Redis caches. Make each one once, at start-up. */
public interface Caches {

    /**
     * A cache whose entries live for {@code ballast.redis.ttl}.
     *
     * @param version raise it by one when the JSON of {@code type} changes. Two releases then keep apart during a
     *     deploy, and still evict each other's entries.
     */
    default <T> Cache<T> create(String name, int version, Class<T> type) {
        return create(name, version, ParameterizedTypeReference.<T>forType(type));
    }

    /** The same, with a lifetime of its own. */
    default <T> Cache<T> create(String name, int version, Class<T> type, Duration ttl) {
        return create(name, version, ParameterizedTypeReference.<T>forType(type), ttl);
    }

    /** For a generic type, as in {@code new ParameterizedTypeReference<List<Product>>() {}}. */
    <T> Cache<T> create(String name, int version, ParameterizedTypeReference<T> type);

    /** The same, with a lifetime of its own. */
    <T> Cache<T> create(String name, int version, ParameterizedTypeReference<T> type, Duration ttl);
}
