package ballast.internal.settings;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.util.unit.DataSize;

/** Where Spring has a setting for one of Ballast's limits, that setting moves the limit. */
final class SpringSettings {

    private final Binder own;
    private final Map<String, Object> translated = new HashMap<>();

    private SpringSettings(Binder own) {
        this.own = own;
    }

    /** @param own the application's settings, without Ballast's defaults */
    static Map<String, Object> translate(Binder own) {
        SpringSettings spring = new SpringSettings(own);
        spring.same("server.netty.idle-timeout", "ballast.http.idle-timeout", Duration.class);
        spring.same("server.netty.max-initial-line-length", "ballast.http.max-request-line", DataSize.class);
        spring.same("server.max-http-request-header-size", "ballast.http.max-headers", DataSize.class);
        spring.inherit("server.max-http-request-header-size", "ballast.http.max-header", DataSize.class);
        spring.inherit("spring.lifecycle.timeout-per-shutdown-phase", "ballast.lifecycle.finish", Duration.class);
        spring.same(
                "spring.jackson.factory.constraints.read.max-nesting-depth", "ballast.json.max-nesting", Integer.class);
        spring.inherit("spring.data.redis.timeout", "ballast.redis.timeout", Duration.class);
        spring.raiseMaxBody(
                "spring.http.codecs.max-in-memory-size", "spring.webflux.multipart.max-disk-usage-per-part");
        for (String upstream : spring.upstreams()) {
            String prefix = "ballast.upstreams." + upstream;
            spring.inherit("spring.http.clients.connect-timeout", prefix + ".connect-timeout", Duration.class);
            spring.inherit("spring.http.clients.read-timeout", prefix + ".timeout", Duration.class);
        }
        return spring.translated;
    }

    /** Two names for one limit. */
    private void same(String spring, String ballast, Class<?> type) {
        own.bind(spring, type)
                .ifBound(value -> own.bind(ballast, type).ifBound(other -> {
                    if (!other.equals(value)) {
                        throw new BadSetting(
                                "%s is %s, but %s is %s. Set only one.".formatted(spring, value, ballast, other));
                    }
                }));
        inherit(spring, ballast, type);
    }

    /** Ballast's setting is the narrower one, and wins. */
    private void inherit(String spring, String ballast, Class<?> type) {
        own.bind(spring, type).ifBound(value -> translated.put(ballast, value.toString()));
    }

    /** An application that has made room for large bodies goes on getting them. */
    private void raiseMaxBody(String... names) {
        Stream.of(names)
                .map(name -> own.bind(name, DataSize.class).orElse(DataSize.ofBytes(0)))
                .filter(size -> size.compareTo(DataSize.parse(HttpSettings.MAX_BODY)) > 0)
                .max(DataSize::compareTo)
                .ifPresent(size -> translated.put("ballast.http.max-body", size.toString()));
    }

    private Set<String> upstreams() {
        return own.bind("ballast.upstreams", Bindable.mapOf(String.class, Object.class))
                .orElse(Map.of())
                .keySet();
    }
}
