package ballast.internal.settings;

import java.time.Duration;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Each HikariCP or R2DBC connection pool.
 *
 * @param timeout How long the database may answer neither a call nor a health check before calls are refused. It
 *     limits no query. As long as an upstream gets.
 * @param maxWait How long a request may wait for a connection once the queue has lasted nearly a whole deadline. Until
 *     then it is a burst, and may wait.
 * @param queue Calls that may wait for a connection. Room for 16 requests that each fan out as far as flatMap does.
 */
public record DatabaseSettings(
        @DefaultValue("2s") Duration timeout,
        @DefaultValue("1s") Duration maxWait,
        @DefaultValue("4096") int queue) {}
