package ballast.autoconfigure.defaults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.json.JsonMapper;

class BallastStrictJsonAutoConfigurationTest {
    private static final String FEATURES = "spring.jackson.deserialization.";

    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(
                    AutoConfigurations.of(JacksonAutoConfiguration.class, BallastStrictJsonAutoConfiguration.class));

    @Test
    void aFractionIsNoWholeNumber() {
        runner.run(context -> {
            JsonMapper mapper = context.getBean(JsonMapper.class);
            assertThat(mapper.readValue("45.0", int.class)).isEqualTo(45);
            assertThatThrownBy(() -> mapper.readValue("36.7", int.class)).isInstanceOf(MismatchedInputException.class);
        });
    }

    @Test
    void springsOwnSwitchForFloatsKeepsItsMeaning() {
        runner.withPropertyValues(FEATURES + "accept-float-as-int=true")
                .run(context -> assertThat(context.getBean(JsonMapper.class).readValue("36.7", int.class))
                        .isEqualTo(36));
        runner.withPropertyValues(FEATURES + "accept-float-as-int=false")
                .run(context -> assertThatThrownBy(
                                () -> context.getBean(JsonMapper.class).readValue("45.0", int.class))
                        .isInstanceOf(MismatchedInputException.class));
    }

    @Test
    void otherFeaturesStillApplyToIntegers() {
        runner.withPropertyValues(
                        FEATURES + "unwrap-single-value-arrays=true", FEATURES + "fail-on-null-for-primitives=false")
                .run(context -> {
                    JsonMapper mapper = context.getBean(JsonMapper.class);
                    assertThat(mapper.readValue("[45.0]", int.class)).isEqualTo(45);
                    assertThat(mapper.readValue("[null,1.0]", long[].class)).containsExactly(0, 1);
                    assertThat(mapper.readValue("\"AQI=\"", byte[].class)).containsExactly(1, 2);
                });
    }
}
