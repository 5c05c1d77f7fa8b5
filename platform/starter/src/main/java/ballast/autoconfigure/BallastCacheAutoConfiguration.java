package ballast.autoconfigure;

import ballast.Caches;
import ballast.internal.cache.RedisCaches;
import io.lettuce.core.RedisClient;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Import;

/** {@link Caches}, where Lettuce is present. It connects only once a cache is made. */
@AutoConfiguration
@ConditionalOnClass(RedisClient.class)
@ConditionalOnMissingBean(Caches.class)
@Import(RedisCaches.class)
public final class BallastCacheAutoConfiguration {}
