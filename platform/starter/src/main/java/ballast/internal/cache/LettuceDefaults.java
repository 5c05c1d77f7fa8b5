package ballast.internal.cache;

import ballast.internal.core.Internals;
import ballast.internal.settings.RedisSettings;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.protocol.RedisCommand;
import io.netty.channel.group.ChannelGroup;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** Replaces Lettuce's unbounded defaults in a client that Spring Data made. Whatever the team has set stays. */
final class LettuceDefaults {

    private static final Duration LETTUCE_TIMEOUT = Duration.ofSeconds(RedisURI.DEFAULT_TIMEOUT);

    // These wait on purpose, work through the whole database, or send a long reply only as fast as it is read.
    private static final Set<String> SLOW_COMMANDS = Set.of("""
            BLMOVE BLMPOP BLPOP BRPOP BRPOPLPUSH BZMPOP BZPOPMAX BZPOPMIN XREAD XREADGROUP WAIT WAITAOF
            KEYS FLUSHALL FLUSHDB MIGRATE SAVE
            HGETALL HKEYS HVALS LRANGE SDIFF SINTER SMEMBERS SORT SUNION XRANGE XREVRANGE
            ZRANGE ZRANGEBYLEX ZRANGEBYSCORE ZREVRANGE ZREVRANGEBYLEX ZREVRANGEBYSCORE""".split("\\s"));

    private LettuceDefaults() {}

    static void replace(AbstractRedisClient client, Duration commandTimeout, RedisSettings settings) {
        ClientOptions given = client.getOptions();
        ClientOptions.Builder options = copyOf(given);
        if (given.getRequestQueueSize() == ClientOptions.DEFAULT_REQUEST_QUEUE_SIZE) {
            options.requestQueueSize(settings.queue());
        }
        if (commandTimeout.equals(LETTUCE_TIMEOUT)) {
            limitHandshakes(client);
            TimeoutOptions timeouts = given.getTimeoutOptions();
            if (!timeouts.isTimeoutCommands() || timeouts.isApplyConnectionTimeout()) {
                options.timeoutOptions(timeoutsOf(settings.timeout()));
            }
        }
        set(client, options.build());
    }

    /**
     * The connections that this opens fail their commands when they drop, and do not send them again. Others are left
     * as they are, since a consumer of a stream stops for good at its first error.
     */
    static void withoutReplay(AbstractRedisClient client, Runnable connect) {
        ClientOptions given = client.getOptions();
        // A cluster would refuse the first command for each node, so there the time-out alone ends the wait.
        if (given.getDisconnectedBehavior() == ClientOptions.DEFAULT_DISCONNECTED_BEHAVIOR
                && !(client instanceof RedisClusterClient)) {
            set(
                    client,
                    copyOf(given)
                            .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
                            .build());
        }
        try {
            connect.run();
        } finally {
            set(client, given);
        }
    }

    /** Lettuce opens each of them again. */
    static void closeSockets(AbstractRedisClient client) {
        Internals.read(client, "channels", ChannelGroup.class).close();
    }

    private static ClientOptions.Builder copyOf(ClientOptions options) {
        // Lettuce does not copy this option.
        return options.mutate().maintNotificationsConfig(options.getMaintNotificationsConfig());
    }

    private static void set(AbstractRedisClient client, ClientOptions options) {
        if (client instanceof RedisClusterClient cluster) {
            cluster.setOptions((ClusterClientOptions) options);
        } else {
            ((RedisClient) client).setOptions(options);
        }
    }

    private static TimeoutOptions timeoutsOf(Duration usual) {
        return TimeoutOptions.builder()
                .timeoutSource(new TimeoutOptions.TimeoutSource() {
                    @Override
                    public long getTimeout(RedisCommand<?, ?, ?> command) {
                        return (SLOW_COMMANDS.contains(command.getType().toString()) ? LETTUCE_TIMEOUT : usual)
                                .toMillis();
                    }
                })
                .build();
    }

    /** A handshake has its URI's time-out. The client has no getter for that, so Spring Data too reads the field. */
    private static void limitHandshakes(AbstractRedisClient client) {
        Iterable<?> uris = client instanceof RedisClusterClient
                ? Internals.read(client, "initialUris", Iterable.class)
                : List.of(Internals.read(client, "redisURI", RedisURI.class));
        uris.forEach(uri -> limitHandshake((RedisURI) uri));
    }

    private static void limitHandshake(RedisURI uri) {
        uri.setTimeout(RedisConnector.CONNECT_TIMEOUT);
        uri.getSentinels().forEach(LettuceDefaults::limitHandshake);
    }
}
