package ballast.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.DefaultPropertiesPropertySource;
import org.springframework.core.env.Environment;
import org.springframework.mock.env.MockEnvironment;

class DefaultsTest {
    private static final String EXPOSED = "management.endpoints.web.exposure.include";

    @ParameterizedTest
    @CsvSource(textBlock = """
            server.netty.idle-timeout=30s,                      ballast.http.idle-timeout,           30s
            server.netty.max-initial-line-length=4KB,           ballast.http.max-request-line,       4KB
            server.max-http-request-header-size=128KB,          ballast.http.max-headers,            128KB
            server.max-http-request-header-size=128KB,          ballast.http.max-header,             128KB
            spring.lifecycle.timeout-per-shutdown-phase=9s,     ballast.lifecycle.finish,            9s
            spring.http.codecs.max-in-memory-size=16MB,         ballast.http.max-body,               16384KB
            spring.http.codecs.max-in-memory-size=-1,           ballast.http.max-body,               1024KB
            spring.http.clients.read-timeout=3s,                ballast.upstreams.depot.timeout,     3s
            spring.data.redis.timeout=100,                      ballast.redis.timeout,               100ms
            """)
    void springsSettingMovesBallastsLimit(String spring, String ballast, String expected) {
        Settings settings = bind(environment(spring, "ballast.upstreams.depot.url=http://depot"));

        assertThat(Tuning.of(settings, settings.threads())).containsEntry(ballast, expected);
    }

    @Test
    void twoNamesForOneLimitMustAgree() {
        assertThatThrownBy(() -> environment("server.netty.idle-timeout=30s", "ballast.http.idle-timeout=80s"))
                .hasMessageContainingAll("server.netty.idle-timeout", "ballast.http.idle-timeout");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            host=cache                              | redis://cache:6379/0
            host=::1 port=7000 database=3           | redis://[::1]:7000/3
            username=app password=p@ss/w ssl.enabled=true | rediss://app:p%40ss%2Fw@localhost:6379/0
            cluster.nodes=a:7000,b:7000             | redis://a:7000/0
            url=redis://given host=ignored          | redis://given
            """)
    void springsRedisSettingsNameTheServer(String spring, String url) {
        Environment environment = environment(
                Stream.of(spring.split(" ")).map("spring.data.redis."::concat).toArray(String[]::new));

        RedisSettings redis = SpringRedisSettings.fillIn(bind(environment).redis(), environment);

        assertThat(redis.url()).isEqualTo(url);
        assertThat(redis.cluster()).isEqualTo(spring.contains("cluster"));
    }

    @Test
    void theReleasedVariableWinsOverSpringsRedisSettings() {
        Environment environment = environment("REDIS_URL=redis://ours", "spring.data.redis.host=theirs");

        assertThat(SpringRedisSettings.fillIn(bind(environment).redis(), environment)
                        .url())
                .isEqualTo("redis://ours");
    }

    @Test
    void anApplicationThatChoseItsEndpointsKeepsItsAccessRulesAndTheProbes() {
        Environment environment = environment(EXPOSED + "=prometheus");

        assertThat(environment.getProperty(EXPOSED)).isEqualTo("prometheus,health");
        assertThat(bind(environment).management().publicEndpoints()).isEmpty();
        assertThat(bind(environment()).management().publicEndpoints()).contains("prometheus");
    }

    @Test
    void onlyAManagementPortThatBallastOpensIsKeptFromInheritingTls() {
        String tls = "management.server.ssl.enabled";

        assertThat(environment().getProperty(tls)).isEqualTo("false");
        assertThat(environment("management.server.port=9000").getProperty(tls)).isNull();
        assertThat(environment("management.server.ssl.bundle=own").getProperty(tls))
                .isNull();
    }

    @Test
    void theManagementPortIsNoMoreOpenThanTheApi() {
        assertThat(environment("server.port=8081").getProperty("management.server.port"))
                .isEqualTo("8082");
        assertThat(environment("server.address=127.0.0.1").getProperty("management.server.address"))
                .isEqualTo("127.0.0.1");
        assertThat(environment("server.ssl.client-auth=need").getProperty("management.server.ssl.enabled"))
                .isNull();
        assertThat(bind(environment()).management().publicEndpoints()).doesNotContain("health");
    }

    @Test
    void anApplicationsDefaultPropertiesWin() {
        MockEnvironment environment = new MockEnvironment();
        DefaultPropertiesPropertySource.addOrMerge(
                Map.of("management.server.port", -1), environment.getPropertySources());
        new Defaults().postProcessEnvironment(environment, new SpringApplication());
        DefaultPropertiesPropertySource.moveToEnd(environment);

        assertThat(environment.getProperty("management.server.port")).isEqualTo("-1");
    }

    private static Settings bind(Environment environment) {
        return Binder.get(environment).bindOrCreate("ballast", Settings.class);
    }

    private static Environment environment(String... settings) {
        MockEnvironment environment = new MockEnvironment();
        Stream.of(settings)
                .map(setting -> setting.split("=", 2))
                .forEach(pair -> environment.setProperty(pair[0], pair[1]));
        ConfigurationPropertySources.attach(environment);
        new Defaults().postProcessEnvironment(environment, new SpringApplication());
        return environment;
    }
}
