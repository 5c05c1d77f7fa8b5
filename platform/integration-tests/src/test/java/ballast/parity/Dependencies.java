package ballast.parity;

import ballast.testing.stubs.Identity;
import ballast.testing.stubs.RedisServer;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** What the template needs to start. Unlike {@code TestService}, it leaves ports and auto-configuration to the test. */
final class Dependencies implements AutoCloseable {

    private final RedisServer redis = RedisServer.start();
    private final Identity identity = Identity.start();

    ConfigurableApplicationContext run(SpringApplicationBuilder application, List<String> settings) {
        Stream<String> needed = Stream.of(
                "ballast.lifecycle.warm-up=0s",
                "ballast.lifecycle.drain=0s",
                "REDIS_URL=" + redis.url(),
                "IDENTITY_URL=" + identity.url(),
                "IDENTITY_CLIENT_ID=" + Identity.CLIENT_ID,
                "IDENTITY_CLIENT_SECRET=" + Identity.CLIENT_SECRET);
        return application.run(
                Stream.concat(needed, settings.stream()).map("--"::concat).toArray(String[]::new));
    }

    @Override
    public void close() {
        identity.close();
        redis.close();
    }
}
