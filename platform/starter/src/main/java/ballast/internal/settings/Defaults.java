package ballast.internal.settings;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.boot.EnvironmentPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.MutablePropertySources;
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
        sources.addLast(SpringRedisSettings.asDefaults(own, environment));
        exposeTheProbes(own, sources);
        if (template.exists()) {
            addUnset(template, environment);
        }
        addUnset(new ClassPathResource("ballast/starter.yml"), environment);
        if (isSpringTest(environment)) {
            Map<String, Object> noWaiting = Map.of("ballast.lifecycle.warm-up", "0s", "ballast.lifecycle.drain", "0s");
            sources.addAfter(TEST_PROPERTIES, new MapPropertySource("ballast in tests", noWaiting));
        }
    }

    /** Whatever guarded Actuator before the starter came goes on guarding it. */
    private static Map<String, Object> management(Binder own, boolean template) {
        Map<String, Object> defaults = new HashMap<>();
        boolean ownPort = isSet(own, "management.server.port");
        if (!ownPort && own.bind("server.port", Integer.class).orElse(0) == 8081) {
            // On one port, the metrics would be public.
            defaults.put("management.server.port", 8082);
        }
        if (!ownPort && !template) {
            own.bind("server.address", String.class)
                    .ifBound(address -> defaults.put("management.server.address", address));
        }
        boolean ownTls = own.bind("management.server.ssl", Bindable.mapOf(String.class, Object.class))
                .isBound();
        if (!ownTls && (template || !(ownPort || isSet(own, "server.ssl.client-auth")))) {
            defaults.put("management.server.ssl.enabled", false);
        }
        if (!own.bind(EXPOSED, String[].class).isBound()) {
            defaults.put("ballast.management.public-endpoints", "info,prometheus,diagnosis");
        }
        return defaults;
    }

    private static boolean isSet(Binder own, String name) {
        return own.bind(name, String.class).isBound();
    }

    /** Exposing one more endpoint must not take the probes away. Excluding health still does. */
    private static void exposeTheProbes(Binder own, MutablePropertySources sources) {
        own.bind(EXPOSED, String[].class)
                .ifBound(exposed -> sources.addFirst(new MapPropertySource(
                        "ballast probes", Map.of(EXPOSED, String.join(",", exposed) + ",health"))));
    }

    /** Boot later moves an application's default properties below these, so what they set is left out. */
    private static void addUnset(Resource file, ConfigurableEnvironment environment) {
        Map<String, Object> values = new LinkedHashMap<>();
        try {
            MapPropertySource all = (MapPropertySource)
                    new YamlPropertySourceLoader().load("defaults", file).getFirst();
            values.putAll(all.getSource());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        values.keySet().removeIf(environment::containsProperty);
        environment.getPropertySources().addLast(new OriginTrackedMapPropertySource(file.getDescription(), values));
    }
}
