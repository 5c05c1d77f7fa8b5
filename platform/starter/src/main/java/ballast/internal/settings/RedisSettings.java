package ballast.internal.settings;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Redis, and the caches kept in it.
 *
 * @param url redis:// or rediss://, with credentials if any. Unset, REDIS_URL, or else the server in spring.data.redis.
 * @param cluster Whether the URL names a Redis Cluster.
 * @param sslBundle The Spring SSL bundle to trust and present. Unset, the JDK's trust store.
 * @param ttl How long an entry lives, and so the most that it can be stale when an eviction is lost.
 * @param timeout One command, Spring Data's too, unless it blocks on purpose. AWS's example for ElastiCache.
 * @param connections Each carries many commands at once. With two, a large value does not hold up every key.
 * @param queue Unanswered commands per connection. Further reads go to the source.
 * @param replaceAfterTimeouts Time-outs with no reply between them that get a connection replaced. One counts each
 *     second, so a short pause replaces nothing.
 * @param maxPendingEvictions Failed evictions tracked per cache. Further keys are bypassed for a TTL, and not retried.
 */
public record RedisSettings(
        @Nullable String url,
        @DefaultValue("false") boolean cluster,
        @Nullable String sslBundle,
        @DefaultValue("60s") Duration ttl,
        @DefaultValue("250ms") Duration timeout,
        @DefaultValue("2") int connections,
        @DefaultValue("4096") int queue,
        @DefaultValue("3") int replaceAfterTimeouts,
        @DefaultValue("10000") int maxPendingEvictions) {

    @Override
    public String toString() {
        return "RedisSettings[hidden]";
    }
}
