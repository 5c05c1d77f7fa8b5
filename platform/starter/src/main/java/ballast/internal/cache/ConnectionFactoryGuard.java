package ballast.internal.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import ballast.internal.core.Cause;
import ballast.internal.core.Problem;
import ballast.internal.core.RequestContext;
import ballast.internal.runtime.Background;
import ballast.internal.runtime.BeanGuards;
import ballast.internal.settings.RedisSettings;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.event.command.CommandFailedEvent;
import io.lettuce.core.event.command.CommandListener;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.data.redis.RedisConnectionFailureException;
import org.springframework.data.redis.connection.ReactiveRedisConnectionFactory;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettucePoolingClientConfiguration;
import reactor.core.scheduler.Schedulers;

/**
 * Opens and replaces Spring Data's shared connections in the background, and fails calls at once while there are none.
 * Left alone, the factory connects on the caller's thread, and keeps a connection to a frozen or demoted server.
 */
public final class ConnectionFactoryGuard implements BeanGuards.Guard {

    private static final Logger log = LoggerFactory.getLogger(ConnectionFactoryGuard.class);

    // Two handshakes, and loading Lettuce's classes.
    private static final Duration MAX_CONNECT_WAIT = Duration.ofSeconds(10);
    private static final String PROBE_KEY = "ballast:probe";

    private final String name;
    private final LettuceConnectionFactory factory;
    private final ReactiveRedisConnectionFactory reactive;
    private final RedisSettings settings;
    private final ScheduledExecutorService keeper = Background.thread("spring-redis-keeper");
    private final AtomicBoolean demoted = new AtomicBoolean();
    private final AtomicBoolean earlyCheckAllowed = new AtomicBoolean(true);
    private volatile boolean connected;

    // Used on the keeper's thread alone.
    private @Nullable AbstractRedisClient configured;
    private int failedProbes;
    private boolean outageLogged;

    public ConnectionFactoryGuard(String name, LettuceConnectionFactory factory, RedisSettings settings) {
        this.name = name;
        this.factory = factory;
        this.reactive = factory;
        this.settings = settings;
        awaitCheck();
        repeat(RedisPool.CHECK_EVERY, () -> {
            check();
            earlyCheckAllowed.set(true);
        });
        if (factory.isClusterAware()) {
            repeat(RedisConnector.TOPOLOGY_REFRESH, this::refreshTopology);
        }
    }

    /** Reactor does not know Lettuce's own event loops for what they are. */
    static boolean mayBlock() {
        return !Schedulers.isInNonBlockingThread() && !(Thread.currentThread() instanceof FastThreadLocalThread);
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        Gauge.builder("ballast.redis.factory.connected", () -> connected ? 1 : 0)
                .tag("name", name)
                .register(registry);
    }

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
        return switch (call.getMethod().getName()) {
            case "getConnection", "getClusterConnection", "getReactiveConnection", "getReactiveClusterConnection" ->
                factory.isRunning() ? ifConnected(call) : call.proceed();
            case "start" -> {
                call.proceed();
                awaitCheck();
                yield null;
            }
            default -> call.proceed();
        };
    }

    private @Nullable Object ifConnected(MethodInvocation call) throws Throwable {
        // A start-up task or a test may have only just started its Redis.
        if (!connected && mayBlock() && RequestContext.current() == null && earlyCheckAllowed.getAndSet(false)) {
            awaitCheck();
        }
        // Under the lock, so that the connection cannot be dropped between the test and its use.
        synchronized (this) {
            if (connected) {
                return call.proceed();
            }
        }
        throw new RedisConnectionFailureException(
                "Unable to connect to Redis", new Problem(Cause.REDIS_UNAVAILABLE, "Redis is not connected."));
    }

    private void check() {
        try {
            if (!factory.isRunning()) {
                return;
            }
            configure(factory.getRequiredNativeClient());
            if (connected && demoted.getAndSet(false)) {
                drop("it leads to a replica");
            }
            if (connected && !isAlive()) {
                drop("Redis has stopped answering on it");
            }
            if (!connected) {
                connect();
            }
        } catch (RuntimeException e) {
            if (!outageLogged) {
                outageLogged = true;
                log.warn(
                        "Serving without Redis until it is back: {}",
                        NestedExceptionUtils.getMostSpecificCause(e).toString());
            }
        }
    }

    /** The factory makes a new client each time it is started. */
    private void configure(AbstractRedisClient client) {
        if (client.equals(configured)) {
            return;
        }
        disconnect();
        LettuceDefaults.replace(client, factory.getClientConfiguration().getCommandTimeout(), settings);
        client.addListener(new CommandListener() {
            @Override
            public void commandFailed(CommandFailedEvent event) {
                if (RedisErrors.isReadOnly(event.getCause())) {
                    demoted.set(true);
                }
            }
        });
        configured = client;
    }

    /** A cluster recovers by its topology instead, since one silent shard must not cut off the others. */
    private boolean isAlive() {
        if (factory.isClusterAware() || !factory.getShareNativeConnection()) {
            return true;
        }
        byte[] key = PROBE_KEY.getBytes(UTF_8);
        try (RedisConnection blocking = factory.getConnection()) {
            reactive.getReactiveConnection()
                    .keyCommands()
                    .exists(ByteBuffer.wrap(key))
                    .block(factory.getClientConfiguration().getCommandTimeout());
            blocking.keyCommands().exists(key);
            failedProbes = 0;
        } catch (RuntimeException e) {
            failedProbes = RedisErrors.isRefusal(e) ? 0 : failedProbes + 1;
        }
        return failedProbes < settings.replaceAfterTimeouts();
    }

    private void connect() {
        LettuceDefaults.withoutReplay(factory.getRequiredNativeClient(), factory::initConnection);
        failedProbes = 0;
        demoted.set(false);
        outageLogged = false;
        connected = true;
        log.info("Connected to Redis");
    }

    private void drop(String why) {
        log.warn("Replacing a Redis connection, since {}", why);
        disconnect();
        if (factory.getClientConfiguration() instanceof LettucePoolingClientConfiguration) {
            // A pool would hand the same connections out again.
            LettuceDefaults.closeSockets(factory.getRequiredNativeClient());
        }
    }

    private synchronized void disconnect() {
        connected = false;
    }

    private void refreshTopology() {
        if (connected
                && factory.isRunning()
                && configured instanceof RedisClusterClient cluster
                && cluster.getOptions() instanceof ClusterClientOptions options
                && !options.getTopologyRefreshOptions().isPeriodicRefreshEnabled()) {
            cluster.refreshPartitionsAsync();
        }
    }

    private void awaitCheck() {
        CompletableFuture.runAsync(this::check, keeper)
                .completeOnTimeout(null, MAX_CONNECT_WAIT.toMillis(), MILLISECONDS)
                .join();
    }

    private void repeat(Duration period, Runnable task) {
        keeper.scheduleWithFixedDelay(task, period.toMillis(), period.toMillis(), MILLISECONDS);
    }

    @Override
    public void close() {
        keeper.shutdownNow();
    }
}
