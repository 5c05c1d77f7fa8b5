package ballast.internal.cache;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import ballast.internal.observation.LogThrottle;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.data.redis.cache.CacheStatisticsCollector;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.util.ByteUtils;
import reactor.core.publisher.Mono;

/** Evicts from one of Spring's Redis caches, and keeps trying until Redis confirms it. */
final class CacheEvictions {

    private static final Logger log = LoggerFactory.getLogger(CacheEvictions.class);

    // Spring's entries have no TTL by default, so a stale one may never become harmless. This outlasts any outage.
    private static final Duration RETRY_FOR = Duration.ofDays(1);

    private final String name;
    private final RedisCacheConfiguration configuration;
    private final RedisCacheWriter writer;
    private final RedisCacheWriter uncounted;
    private final int limit;
    private final Executor background;
    private final PendingEvictions keys;
    private final PendingEvictions patterns;
    private final AtomicBoolean clearQueued = new AtomicBoolean();
    private final LogThrottle warnings = new LogThrottle(System::nanoTime);

    /** @param background may block */
    CacheEvictions(RedisCache cache, int limit, Executor background) {
        this.name = cache.getName();
        this.configuration = cache.getCacheConfiguration();
        this.writer = cache.getNativeCache();
        this.uncounted = writer.withStatisticsCollector(CacheStatisticsCollector.none());
        this.limit = limit;
        this.background = background;
        keys = new PendingEvictions(key -> tryEvict(bytes(key)), limit, RETRY_FOR, System::nanoTime);
        patterns = new PendingEvictions(pattern -> tryClear(bytes(pattern)), limit, RETRY_FOR, System::nanoTime);
    }

    /** Never fails. */
    CompletableFuture<?> evict(byte[] key) {
        return tryEvict(key).exceptionally(error -> {
            failed(key, error);
            return null;
        });
    }

    /** Spring's writer reports a failed clear only if it may block, so this one runs in the background. */
    void clear(byte[] pattern) {
        patterns.failed(text(pattern));
        if (clearQueued.compareAndSet(false, true)) {
            background.execute(() -> {
                clearQueued.set(false);
                patterns.retry();
            });
        }
    }

    /** Past the limit the whole cache is cleared instead, unless it has no prefix to tell its keys from others. */
    void failed(byte[] key, Throwable error) {
        warn(error);
        if (keys.size() >= limit && configuration.usePrefix() && !keys.covers(text(key))) {
            String all = configuration.getKeyPrefixFor(name) + "*";
            patterns.failed(text(
                    ByteUtils.getBytes(configuration.getKeySerializationPair().write(all))));
        } else {
            keys.failed(text(key));
        }
    }

    /** Whether Redis may hold a stale value for the key. */
    boolean covers(byte[] key) {
        return patterns.size() > 0 || keys.covers(text(key));
    }

    int pending() {
        return keys.size() + patterns.size();
    }

    void retry() {
        keys.retry();
        patterns.retry();
    }

    /** Spring's writer does not say whether an eviction worked, so the key is read back on the same connection. */
    private CompletableFuture<?> tryEvict(byte[] key) {
        return Mono.fromFuture(() -> {
                    writer.evict(name, key);
                    return uncounted.retrieve(name, key);
                })
                .flatMap(_ -> Mono.error(new IllegalStateException("The key is still there")))
                .toFuture();
    }

    private CompletableFuture<?> tryClear(byte[] pattern) {
        return Mono.fromCallable(() -> writer.invalidate(name, pattern))
                .doOnError(this::warn)
                .toFuture();
    }

    private void warn(Throwable error) {
        if (warnings.tryAcquire()) {
            log.warn(
                    "Could not evict from {}, so other instances may serve an old value: {}",
                    name,
                    NestedExceptionUtils.getMostSpecificCause(error).toString());
        }
    }

    /** This charset keeps any bytes as they are. */
    private static String text(byte[] key) {
        return new String(key, ISO_8859_1);
    }

    private static byte[] bytes(String key) {
        return key.getBytes(ISO_8859_1);
    }
}
