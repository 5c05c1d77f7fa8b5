package ballast.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import ballast.autoconfigure.BallastDataRedisAutoConfiguration;
import ballast.autoconfigure.BallastDatabaseAutoConfiguration;
import ballast.autoconfigure.BallastSettingsAutoConfiguration;
import ballast.testing.stubs.Listener;
import ballast.testing.stubs.RedisServer;
import io.lettuce.core.ClientOptions;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.aop.support.AopUtils;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.LettuceClientOptionsBuilderCustomizer;
import org.springframework.boot.r2dbc.autoconfigure.R2dbcAutoConfiguration;
import org.springframework.boot.r2dbc.autoconfigure.R2dbcProperties;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CachingConfigurer;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.interceptor.CacheErrorHandler;
import org.springframework.cache.interceptor.LoggingCacheErrorHandler;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.RedisConnectionFailureException;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair;
import org.springframework.data.redis.serializer.RedisSerializer;

/** A team's own beans and settings keep their meaning, and are guarded too. */
class OwnBeansTest {

    private final int port = Listener.freePort();
    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    BallastSettingsAutoConfiguration.class,
                    BallastDataRedisAutoConfiguration.class,
                    BallastDatabaseAutoConfiguration.class));
    private final ApplicationContextRunner redis = runner.withConfiguration(
                    AutoConfigurations.of(DataRedisAutoConfiguration.class))
            .withPropertyValues("spring.data.redis.host=127.0.0.1", "spring.data.redis.port=" + port);

    static class OwnManager {
        @Bean
        RedisCacheManager cacheManager(RedisConnectionFactory factory) {
            return RedisCacheManager.builder(factory)
                    .transactionAware()
                    .cacheDefaults(RedisCacheConfiguration.defaultCacheConfig()
                            .serializeValuesWith(SerializationPair.fromSerializer(RedisSerializer.string())))
                    .build();
        }
    }

    @EnableCaching
    static class OwnErrorHandler implements CachingConfigurer {
        @Override
        public CacheErrorHandler errorHandler() {
            return new LoggingCacheErrorHandler();
        }
    }

    @Test
    void anOwnFactoryAndManagerAreGuardedAndKeepTheirSerializer() {
        try (RedisServer server = RedisServer.startAt("127.0.0.1", port)) {
            runner.withBean(LettuceConnectionFactory.class, () -> new LettuceConnectionFactory("127.0.0.1", port))
                    .withUserConfiguration(OwnManager.class)
                    .run(context -> {
                        Cache cache = context.getBean(CacheManager.class).getCache("names");
                        cache.put("a", "text");
                        assertThat(server.cli("GET", "names::a")).isEqualTo("text");
                        server.freeze();
                        assertThat(cache.get("a")).isNull();
                        assertThat(cache.get("a", () -> "loaded")).isEqualTo("loaded");
                        server.thaw();
                    });
        }
    }

    @Test
    void anOwnErrorHandlerStillHearsOfFailedReads() {
        redis.withUserConfiguration(OwnManager.class, OwnErrorHandler.class)
                .run(context -> assertThatThrownBy(() -> context.getBean(CacheManager.class)
                                .getCache("names")
                                .get("a"))
                        .isInstanceOf(RedisConnectionFailureException.class));
    }

    @Test
    void ownClientSettingsStay() {
        redis.withPropertyValues("spring.data.redis.timeout=7s")
                .withBean(
                        LettuceClientOptionsBuilderCustomizer.class,
                        () -> options -> options.requestQueueSize(9)
                                .disconnectedBehavior(ClientOptions.DisconnectedBehavior.ACCEPT_COMMANDS))
                .run(context -> {
                    ClientOptions options = context.getBean(LettuceConnectionFactory.class)
                            .getRequiredNativeClient()
                            .getOptions();
                    assertThat(options.getRequestQueueSize()).isEqualTo(9);
                    assertThat(options.getDisconnectedBehavior())
                            .isEqualTo(ClientOptions.DisconnectedBehavior.ACCEPT_COMMANDS);
                    assertThat(options.getTimeoutOptions().isApplyConnectionTimeout())
                            .isTrue();
                });
    }

    @Test
    void aRedisThatStartsLateIsUsedAtOnceAndSoIsARestartedFactory() {
        redis.run(context -> {
            try (RedisServer server = RedisServer.startAt("127.0.0.1", port)) {
                StringRedisTemplate template = context.getBean(StringRedisTemplate.class);
                template.opsForValue().increment("count");
                context.stop();
                context.start();
                template.opsForValue().increment("count");
                assertThat(server.cli("GET", "count")).isEqualTo("2");
            }
        });
    }

    @Test
    void pooledConnectionsAreReplacedAfterAFailOver() {
        try (RedisServer demoted = RedisServer.startAt("127.0.0.1", port)) {
            redis.withPropertyValues("spring.data.redis.lettuce.pool.enabled=true")
                    .run(context -> {
                        StringRedisTemplate template = context.getBean(StringRedisTemplate.class);
                        template.opsForValue().set("a", "old");
                        try (RedisServer primary = demoted.failOver()) {
                            await().ignoreExceptions()
                                    .untilAsserted(() -> template.opsForValue().set("a", "new"));
                            assertThat(primary.cli("GET", "a")).isEqualTo("new");
                        }
                    });
        }
    }

    @Test
    void aBlockingReadOutlivesItsSocket() {
        try (RedisServer server = RedisServer.startAt("127.0.0.1", port)) {
            redis.run(context -> {
                CompletableFuture<String> popped = CompletableFuture.supplyAsync(
                        () -> context.getBean(StringRedisTemplate.class)
                                .opsForList()
                                .leftPop("jobs", Duration.ofSeconds(20)),
                        Thread::startVirtualThread);
                await().until(() -> server.cli("INFO", "clients").contains("blocked_clients:1"));

                server.cli("CLIENT", "KILL", "TYPE", "normal");
                server.cli("RPUSH", "jobs", "one");

                assertThat(popped.join()).isEqualTo("one");
            });
        }
    }

    @Test
    void aClusterIsGuardedToo() {
        try (RedisServer server = RedisServer.startAt(
                "127.0.0.1", port, "--cluster-enabled", "yes", "--cluster-port", "" + Listener.freePort())) {
            server.cli("CONFIG", "SET", "cluster-announce-ip", "127.0.0.1");
            server.cli("CLUSTER", "ADDSLOTSRANGE", "0", "16383");
            await().until(() -> server.cli("CLUSTER", "INFO").contains("cluster_state:ok"));
            redis.withPropertyValues("spring.data.redis.cluster.nodes=127.0.0.1:" + port)
                    .withUserConfiguration(OwnManager.class)
                    .run(context -> {
                        Cache cache = context.getBean(CacheManager.class).getCache("names");
                        cache.put("a", "text");
                        assertThat(cache.get("a", String.class)).isEqualTo("text");
                        server.freeze();
                        assertThat(cache.retrieve("a"))
                                .succeedsWithin(Duration.ofSeconds(5))
                                .isNull();
                        server.thaw();
                    });
        }
    }

    @Test
    void ownPoolLimitsStayAndAPoolInTheUrlIsGuarded() {
        ApplicationContextRunner r2dbc = runner.withConfiguration(AutoConfigurations.of(R2dbcAutoConfiguration.class));
        String server = "postgresql://none@127.0.0.1:" + port + "/none";
        r2dbc.withPropertyValues("spring.r2dbc.url=r2dbc:" + server, "spring.r2dbc.pool.max-validation-time=7s")
                .run(context -> {
                    R2dbcProperties.Pool pool =
                            context.getBean(R2dbcProperties.class).getPool();
                    assertThat(pool.getMaxValidationTime()).hasSeconds(7);
                    assertThat(pool.getMaxCreateConnectionTime()).hasSeconds(5);
                });
        r2dbc.withPropertyValues("spring.r2dbc.url=r2dbc:pool:" + server)
                .run(context -> assertThat(AopUtils.isAopProxy(context.getBean("connectionFactory")))
                        .isTrue());
    }

    @Test
    void noneOfTheLibrariesIsNeeded() {
        runner.withClassLoader(new FilteredClassLoader(
                        "io.r2dbc", "com.zaxxer", "org.springframework.data", "org.springframework.boot.r2dbc"))
                .run(context -> assertThat(context)
                        .doesNotHaveBean("ballastHikariGuards")
                        .doesNotHaveBean("ballastR2dbcGuards")
                        .doesNotHaveBean("ballastRedisCacheGuards"));
    }
}
