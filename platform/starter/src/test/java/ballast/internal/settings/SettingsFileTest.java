package ballast.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.config.ConfigDataEnvironmentPostProcessor;
import org.springframework.core.env.Environment;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.mock.env.MockPropertySource;

/** application.yml as people save it. */
class SettingsFileTest {

    @TempDir
    Path folder;

    /** Each _ stands for a no-break space. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "spring:\n  application:\n    name:_orders",
                "ballast:\n__http:\n____deadline: 3s",
                "server:\n _port: 9090",
                "orders:\n  depots:\n    - name:_north"
            })
    void aNoBreakSpaceThatWouldHideASettingIsNamed(String text) {
        assertThatThrownBy(() -> read(text.replace('_', '\u00A0')))
                .isInstanceOf(BadSetting.class)
                .hasMessageContainingAll("application.yml", "no-break space");
    }

    @Test
    void aNoBreakSpaceInTextIsKept() throws IOException {
        Environment read = read("\uFEFF# Note:\u00A0ours\r\nprice: Total:\u00A05\u00A0kg\r\n");
        assertThat(read.getProperty("price")).isEqualTo("Total:\u00A05\u00A0kg");
    }

    private Environment read(String text) throws IOException {
        Path file = Files.writeString(folder.resolve("application.yml"), text);
        StandardEnvironment environment = new StandardEnvironment();
        environment
                .getPropertySources()
                .addFirst(new MockPropertySource()
                        .withProperty("spring.config.location", file.toUri().toString()));
        ConfigDataEnvironmentPostProcessor.applyTo(environment);
        new Defaults().postProcessEnvironment(environment, new SpringApplication());
        return environment;
    }
}
