package ballast.autoconfigure;

import ballast.internal.cache.CacheManagerGuard;
import ballast.internal.cache.ConnectionFactoryGuard;
import ballast.internal.cache.RedisTemplateGuard;
import ballast.internal.runtime.BeanGuards;
import ballast.internal.runtime.RequestLoops;
import ballast.internal.settings.Settings;
import io.lettuce.core.RedisClient;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.cache.interceptor.CacheAspectSupport;
import org.springframework.cache.interceptor.SimpleCacheErrorHandler;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.ReactiveRedisTemplate;
import org.springframework.util.function.SingletonSupplier;

/** Guards Spring Data's Redis connections and templates, and the caches behind Spring's cache annotations. */
@AutoConfiguration
@ConditionalOnClass({RedisClient.class, LettuceConnectionFactory.class})
public final class BallastDataRedisAutoConfiguration {
    private BallastDataRedisAutoConfiguration() {}

    @Bean
    static BeanGuards<LettuceConnectionFactory> ballastRedisConnectionGuards(ObjectProvider<Settings> settings) {
        return new BeanGuards<>(
                LettuceConnectionFactory.class,
                (name, factory) -> new ConnectionFactoryGuard(
                        name, factory, settings.getObject().redis()));
    }

    @Bean
    static BeanGuards<?> ballastRedisTemplateGuards() {
        return new BeanGuards<>(ReactiveRedisTemplate.class, (_, template) -> RedisTemplateGuard.of(template));
    }

    @Bean
    static BeanGuards<RedisCacheManager> ballastRedisCacheGuards(
            ObjectProvider<Settings> settings,
            ObjectProvider<CacheAspectSupport> interceptors,
            ObjectProvider<MeterRegistry> registry,
            ObjectProvider<RequestLoops> loops) {
        SingletonSupplier<Boolean> hasErrorHandler = SingletonSupplier.of(() -> interceptors.stream()
                .anyMatch(interceptor -> interceptor.getErrorHandler().getClass() != SimpleCacheErrorHandler.class));
        return new BeanGuards<>(
                RedisCacheManager.class,
                (_, _) -> new CacheManagerGuard(
                        settings.getObject().redis(),
                        hasErrorHandler::obtain,
                        () -> registry.getIfAvailable(SimpleMeterRegistry::new),
                        loops::getObject));
    }
}
