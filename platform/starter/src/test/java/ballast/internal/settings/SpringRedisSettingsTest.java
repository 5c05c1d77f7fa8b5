package ballast.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.mock.env.MockEnvironment;

class SpringRedisSettingsTest {

    private final MockEnvironment environment = new MockEnvironment().withProperty("REDIS_URL", "redis://cache:7000");

    @ParameterizedTest
    @CsvSource({
        "redis://cache:7000, redis://cache:7000",
        "rediss://user:p%40ss@cache/3, rediss://user:p%40ss@cache:6379/3",
        "redis://[::1], redis://[::1]:6379"
    })
    void springDataGetsTheUrlWithAPort(String given, String expected) {
        environment.setProperty("REDIS_URL", given);
        assertThat(defaults()).isEqualTo(Map.of("spring.data.redis.url", expected));
    }

    @Test
    void aClusterStaysACluster() {
        environment.setProperty("ballast.redis.cluster", "true");
        assertThat(defaults()).containsEntry("spring.data.redis.cluster.nodes", "cache:7000");
    }

    @ParameterizedTest
    @ValueSource(strings = {"host", "url", "sentinel.nodes[0]"})
    void aServerOfItsOwnWins(String setting) {
        environment.setProperty("spring.data.redis." + setting, "own");
        assertThat(defaults()).isEmpty();
    }

    private Map<String, Object> defaults() {
        return SpringRedisSettings.asDefaults(Binder.get(environment), environment)
                .getSource();
    }

    @Test
    void aServerThatIsNamedLaterWins() {
        MockEnvironment environment = new MockEnvironment().withProperty("REDIS_URL", "redis://shared:6379");
        environment.getPropertySources().addLast(SpringRedisSettings.asDefaults(Binder.get(environment), environment));
        assertThat(environment.getProperty("spring.data.redis.url")).isEqualTo("redis://shared:6379");

        environment.setProperty("spring.data.redis.port", "1234");

        assertThat(environment.getProperty("spring.data.redis.url")).isNull();
    }
}
