package ballast;

import java.time.Duration;

/** Makes Redis caches. Make each one once, at start-up. */
public interface Caches {

    /**
     * A cache whose entries live for {@code ballast.redis.ttl}.
     *
     * @param version raise it by one when the JSON of {@code type} changes. Two releases then keep apart during a
     *     deploy, and still evict each other's entries.
     */
    <T> Cache<T> create(String name, int version, Class<T> type);

    /** The same, with a lifetime of its own. */
    <T> Cache<T> create(String name, int version, Class<T> type, Duration ttl);
}
