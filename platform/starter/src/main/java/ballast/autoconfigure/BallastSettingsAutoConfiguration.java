package ballast.autoconfigure;

import ballast.internal.settings.HttpSettings;
import ballast.internal.settings.Required;
import ballast.internal.settings.Settings;
import ballast.internal.settings.StrictBinding;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.ConfigurableEnvironment;

/** Binds {@code ballast.*}, and stops start-up on a setting that is misspelt or makes no sense. */
@AutoConfiguration
@EnableConfigurationProperties(Settings.class)
@Import(Required.class)
public final class BallastSettingsAutoConfiguration {
    private BallastSettingsAutoConfiguration() {}

    @Bean
    static ConfigurationPropertiesBindHandlerAdvisor ballastStrictBinding(ConfigurableEnvironment environment) {
        return parent -> new StrictBinding(parent, environment);
    }

    @Bean
    static HttpSettings ballastHttpSettings(Settings settings) {
        return settings.http();
    }
}
