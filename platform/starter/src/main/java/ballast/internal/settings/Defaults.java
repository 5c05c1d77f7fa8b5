package ballast.internal.settings;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.boot.EnvironmentPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;

/** Adds Ballast's defaults below every other source, so that the application's own settings override them. */
public final class Defaults implements EnvironmentPostProcessor {

    private static final String EXPOSED = "management.endpoints.web.exposure.include";
    // Where Spring's test support keeps the properties of a @SpringBootTest or a slice.
    private static final String TEST_PROPERTIES = "Inlined Test Properties";

    public static boolean isSpringTest(ConfigurableEnvironment environment) {
        return environment.getPropertySources().contains(TEST_PROPERTIES);
    }

    @Override
    public void postProcessEnvironment(ConfigurableEnvironment environment, SpringApplication application) {
        NoBreakSpaces.refuseIn(environment);
        MutablePropertySources sources = environment.getPropertySources();
        Binder own = Binder.get(environment);
        // Present only with the ballast-defaults artifact.
        Resource template = new ClassPathResource("ballast/defaults.yml");

        sources.addLast(new MapPropertySource("ballast from Spring's settings", SpringSettings.translate(own)));
        sources.addLast(new MapPropertySource("ballast management", management(own, template.exists())));
        exposeTheProbes(own, sources);
        if (template.exists()) {
            load(template).forEach(sources::addLast);
        }
        load(new ClassPathResource("ballast/starter.yml")).forEach(sources::addLast);
        if (isSpringTest(environment)) {
            Map<String, Object> noWaiting = Map.of("ballast.lifecycle.warm-up", "0s", "ballast.lifecycle.drain", "0s");
            sources.addAfter(TEST_PROPERTIES, new MapPropertySource("ballast in tests", noWaiting));
        }
    }

    /** A management port that the application set up for itself keeps its TLS and its access rules. */
    private static Map<String, Object> management(Binder own, boolean template) {
        Map<String, Object> defaults = new HashMap<>();
        boolean ownPort = own.bind("management.server.port", String.class).isBound();
        boolean ownTls = own.bind("management.server.ssl", Bindable.mapOf(String.class, Object.class))
                .isBound();
        if (!ownTls && (template || !ownPort)) {
            defaults.put("management.server.ssl.enabled", false);
        }
        if (!own.bind(EXPOSED, String[].class).isBound()) {
            defaults.put("ballast.management.public-endpoints", "health,info,prometheus,diagnosis");
        }
        return defaults;
    }

    /** Exposing one more endpoint must not take the probes away. Excluding health still does. */
    private static void exposeTheProbes(Binder own, MutablePropertySources sources) {
        own.bind(EXPOSED, String[].class)
                .ifBound(exposed -> sources.addFirst(new MapPropertySource(
                        "ballast probes", Map.of(EXPOSED, String.join(",", exposed) + ",health"))));
    }

    private static List<PropertySource<?>> load(Resource file) {
        try {
            return new YamlPropertySourceLoader().load(file.getDescription(), file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
