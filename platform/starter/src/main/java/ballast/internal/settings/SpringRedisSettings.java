package ballast.internal.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.netty.util.NetUtil;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.core.env.Environment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.web.util.UriUtils;

/** What spring.data.redis.* says, read without needing Spring Data on the class path. */
public record SpringRedisSettings(
        @Nullable String url,
        @Nullable String host,
        @Nullable Integer port,
        @DefaultValue("0") int database,
        @Nullable String username,
        @Nullable String password,
        @DefaultValue Tls ssl,
        @DefaultValue Nodes cluster,
        @DefaultValue Nodes sentinel) {

    record Tls(@Nullable Boolean enabled, @Nullable String bundle) {}

    record Nodes(@DefaultValue List<String> nodes) {}

    private static final int USUAL_PORT = 6379;
    private static final Pattern URL = Pattern.compile(
            "(?<start>rediss?://(?:[^/]*@)?)(?<host>\\[[^]]+]|[^:/?]+)(?<port>:\\d+)?(?<rest>(?:[/?].*)?)");
    private static final List<String> SERVER_SETTINGS = List.of(
            "url", "host", "port", "database", "password", "cluster.nodes", "sentinel.nodes", "masterreplica.nodes");

    /** Ballast's settings, with the server from Spring's if they name none. */
    public static RedisSettings fillIn(RedisSettings own, Environment environment) {
        SpringRedisSettings spring = Required.isSet(own.url())
                ? null
                : Binder.get(environment)
                        .bind("spring.data.redis", SpringRedisSettings.class)
                        .orElse(null);
        if (spring == null) {
            return own;
        }
        if (!spring.sentinel.nodes.isEmpty()) {
            throw new BadSetting(
                    "Caches cannot use spring.data.redis.sentinel. Set REDIS_URL to the primary's endpoint.");
        }
        return new RedisSettings(
                spring.url != null ? spring.url : spring.assembleUrl(),
                own.cluster() || !spring.cluster.nodes.isEmpty(),
                own.sslBundle() != null ? own.sslBundle() : spring.usesTls() ? spring.ssl.bundle : null,
                own.ttl(),
                own.timeout(),
                own.connections(),
                own.queue(),
                own.replaceAfterTimeouts(),
                own.maxPendingEvictions());
    }

    /** The other way round: points Spring Data at Ballast's server, unless spring.data.redis describes one. */
    static MapPropertySource asDefaults(Binder own, Environment environment) {
        return new MapPropertySource("ballast for Spring Data Redis", defaults(own, environment)) {
            // A test names its own server later, and Boot would prefer this URL to it.
            @Override
            public @Nullable Object getProperty(String name) {
                Object value = super.getProperty(name);
                boolean overruled = value != null
                        && (environment.containsProperty("spring.data.redis.host")
                                || environment.containsProperty("spring.data.redis.port"));
                return overruled ? null : value;
            }
        };
    }

    private static Map<String, Object> defaults(Binder own, Environment environment) {
        String url =
                own.bind("ballast.redis.url", String.class).orElseGet(() -> environment.getProperty("REDIS_URL", ""));
        Matcher parts = URL.matcher(url);
        if (!parts.matches()
                || SERVER_SETTINGS.stream()
                        .anyMatch(name -> own.bind("spring.data.redis." + name, String[].class)
                                .isBound())) {
            return Map.of();
        }
        // Boot has no default for a URL's port.
        String server = parts.group("host") + requireNonNullElse(parts.group("port"), ":" + USUAL_PORT);
        Map<String, Object> defaults = new HashMap<>();
        defaults.put("spring.data.redis.url", parts.group("start") + server + parts.group("rest"));
        if (own.bind("ballast.redis.cluster", Boolean.class).orElse(false)) {
            defaults.put("spring.data.redis.cluster.nodes", server);
        }
        own.bind("ballast.redis.ssl-bundle", String.class)
                .ifBound(bundle -> defaults.put("spring.data.redis.ssl.bundle", bundle));
        return Map.copyOf(defaults);
    }

    private boolean usesTls() {
        return requireNonNullElse(ssl.enabled, ssl.bundle != null);
    }

    private String assembleUrl() {
        String credentials = password == null
                ? ""
                : UriUtils.encode(requireNonNullElse(username, ""), UTF_8) + ":" + UriUtils.encode(password, UTF_8)
                        + "@";
        String server = cluster.nodes.isEmpty()
                ? NetUtil.toSocketAddressString(
                        requireNonNullElse(host, "localhost"), requireNonNullElse(port, USUAL_PORT))
                : cluster.nodes.getFirst();
        return (usesTls() ? "rediss://" : "redis://") + credentials + server + "/" + database;
    }

    @Override
    public String toString() {
        return "SpringRedisSettings[hidden]";
    }
}
