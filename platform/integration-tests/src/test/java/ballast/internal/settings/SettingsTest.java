package ballast.internal.settings;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ballast.autoconfigure.BallastSettingsAutoConfiguration;
import ballast.testing.Fixture;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.SystemEnvironmentPropertySource;

class SettingsTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ballast.http.dedline=1s                  | Unknown setting: ballast.http.dedline
            BALLAST_HTTP_DEDLINE=1s                  | Unknown setting: BALLAST_HTTP_DEDLINE
            ballast.upstreams.a.timout=1s            | ballast.upstreams.a.timout
            ballast.http.deadline=5                  | ballast.http.deadline needs a unit
            ballast.http.deadline=0s                 | ballast.http.deadline must be above zero
            ballast.http.max-body=0B                 | ballast.http.max-body must be above zero
            ballast.http.max-streams=0               | ballast.http.max-streams must be above zero
            ballast.http.idle-timeout=60s            | must be below ballast.http.idle-timeout
            ballast.http.deadline=2m                 | ballast.http.deadline (120000 ms) must be below
            """)
    void aBadSettingIsNamed(String setting, String message) {
        assertThatThrownBy(() -> bind(setting)).hasStackTraceContaining(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            IDENTITY_URL=                            | IDENTITY_URL (ballast.upstreams.identity.url) is not set
            IDENTITY_CLIENT_SECRET=                  | IDENTITY_CLIENT_SECRET
            DIRECTORY_URL=localhost:80               | DIRECTORY_URL (ballast.upstreams.directory.url) must be a URL
            REDIS_URL=redis://:hunter2 @localhost    | REDIS_URL
            """)
    void aBadVariableStopsStartUpWithoutRepeatingIt(String variable, String message) {
        assertThatThrownBy(() -> Fixture.with(variable).start())
                .hasStackTraceContaining(message)
                .asString()
                .doesNotContain("hunter2");
    }

    @Test
    void variablesSavedOnWindowsOrSetByKubernetesWork() {
        Settings settings = bind(
                "BALLAST_HTTP_DEADLINE=3s\r",
                "BALLAST_HTTP_MAXBODY=2mb\r",
                "BALLAST_HTTP_MAX_STREAMS=7\r",
                "BALLAST_REDIS_URL=redis://a\r",
                "BALLAST_SERVICE_HOST=a");
        assertThat(settings.http().deadline()).hasSeconds(3);
        assertThat(settings.http().maxBody().toMegabytes()).isEqualTo(2);
        assertThat(settings.http().maxStreams()).isEqualTo(7);
        assertThat(settings.redis().url()).isEqualTo("redis://a");
    }

    /** Other tests shorten these to see them act. */
    @Test
    void theTimeLimitsDefaultToWhatTheDocsSay() {
        Settings settings = bind("ballast.upstreams.a.url=http://a");
        HttpSettings http = settings.http();
        assertThat(Stream.of(
                                http.headerTimeout(),
                                http.bodyTimeout(),
                                http.deadline(),
                                http.streamSilence(),
                                http.idleTimeout())
                        .map(Duration::toSeconds))
                .containsExactly(10L, 20L, 5L, 30L, 75L);
        assertThat(settings.upstreams().get("a").timeout()).hasSeconds(2);
        assertThat(settings.redis().timeout()).hasMillis(250);
        assertThat(settings.redis().ttl()).hasSeconds(60);
        assertThat(settings.lifecycle().drain()).hasSeconds(15);
        assertThat(settings.lifecycle().finish()).hasSeconds(20);
        assertThat(settings.threads().stuckAfter()).hasSeconds(30);
    }

    private static Settings bind(String... settings) {
        Map<String, Object> values = Stream.of(settings)
                .map(setting -> setting.split("=", 2))
                .collect(toMap(pair -> pair[0], pair -> pair[1]));
        try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
            context.getEnvironment()
                    .getPropertySources()
                    .addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", values));
            ConfigurationPropertySources.attach(context.getEnvironment());
            new Defaults().postProcessEnvironment(context.getEnvironment(), new SpringApplication());
            context.register(BallastSettingsAutoConfiguration.class);
            context.refresh();
            return context.getBean(Settings.class);
        }
    }
}
