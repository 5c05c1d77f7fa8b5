package ballast.internal.settings;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.Environment;

/** Checks the settings that only some services need, naming the environment variable that feeds each. */
public final class Required {

    private static final String PLACEHOLDER = "\\$\\{(\\w+)}";

    private final Environment environment;

    Required(Environment environment) {
        this.environment = environment;
    }

    /** The binder leaves a placeholder in place when its variable is not set. */
    static boolean isSet(@Nullable String value) {
        return value != null && !value.isEmpty() && !value.matches(PLACEHOLDER);
    }

    public String text(String name, @Nullable String value) {
        if (value == null || !isSet(value)) {
            throw new BadSetting(describe(name) + " is not set.");
        }
        return value;
    }

    /** An absolute URL with the given scheme, or with its TLS variant. The scheme comes back in lower case. */
    public URI url(String name, @Nullable String value, String scheme) {
        String[] parts = text(name, value).split("://", 2);
        String given = parts[0].toLowerCase(Locale.ROOT);
        String expected =
                "%s must be a URL such as %s://host:port or %ss://host:port".formatted(describe(name), scheme, scheme);
        if (parts.length < 2 || !(given.equals(scheme) || given.equals(scheme + "s"))) {
            throw new BadSetting(expected + ".");
        }
        try {
            URI url = new URI(given + "://" + parts[1]);
            if (url.getRawAuthority() == null) {
                throw new BadSetting(expected + ".");
            }
            return url;
        } catch (URISyntaxException e) {
            throw new BadSetting(expected + ", with special characters percent-encoded: " + e.getReason() + ".");
        }
    }

    private String describe(String name) {
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            ConfigurationProperty property = source.getConfigurationProperty(ConfigurationPropertyName.of(name));
            if (property != null) {
                String raw = property.getValue().toString();
                return raw.matches(PLACEHOLDER) ? raw.replaceAll(PLACEHOLDER, "$1") + " (" + name + ")" : name;
            }
        }
        return name;
    }
}
