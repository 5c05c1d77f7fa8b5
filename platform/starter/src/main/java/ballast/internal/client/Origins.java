package ballast.internal.client;

import static java.util.Objects.requireNonNullElse;

import ballast.internal.runtime.DescriptorBudget;
import ballast.internal.settings.BadSetting;
import ballast.internal.settings.Required;
import ballast.internal.settings.Settings;
import ballast.internal.settings.UpstreamSettings;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.net.URI;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ConcurrentLruCache;
import org.springframework.util.StringUtils;

/** Finds the {@link Origin} of a name or a URL. Its state is bounded however many hosts are called. */
public final class Origins {
    // Unlisted origins with metrics of their own. Each adds a few hundred series.
    static final int MAX_MEASURED = 20;
    // Further origins that keep a breaker. The least recently called one loses it, and starts afresh.
    static final int MAX_OTHERS = 500;

    private record Entry(String name, String prefix) {}

    private final Settings settings;
    private final Required required;
    private final DescriptorBudget descriptors;
    private final MeterRegistry registry;
    private final UpstreamSettings defaults = UpstreamSettings.defaults();
    // For all origins together, since they share the file descriptors.
    private final Semaphore streams;
    private final List<Entry> entries;
    private final ConcurrentMap<String, Origin> listed = new ConcurrentHashMap<>();
    private final ConcurrentMap<String, Origin> measured = new ConcurrentHashMap<>();
    private final ConcurrentLruCache<String, Origin> others = new ConcurrentLruCache<>(MAX_OTHERS, this::other);

    Origins(Settings settings, Required required, DescriptorBudget descriptors, MeterRegistry registry) {
        this.settings = settings;
        this.required = required;
        this.descriptors = descriptors;
        this.registry = registry;
        streams = new Semaphore(descriptors.upstreamStreams(settings.http().maxStreams()));
        entries = names().stream()
                .map(name -> new Entry(
                        name,
                        originOf(url(name))
                                + StringUtils.trimTrailingCharacter(url(name).getRawPath(), '/') + "/"))
                .sorted(Comparator.comparingInt(entry -> -entry.prefix().length()))
                .toList();
    }

    /** All but the identity service, whose client belongs to the security package. */
    List<String> names() {
        return settings.upstreams().keySet().stream()
                .filter(name -> !name.equals(UpstreamClients.IDENTITY))
                .toList();
    }

    URI url(String name) {
        String setting = "ballast.upstreams." + name + ".url";
        URI url = required.url(setting, settingsOf(name).url(), "http");
        if (url.getRawUserInfo() != null) {
            throw new BadSetting(setting + " must not hold credentials, which would not be sent. Use a header.");
        }
        return url;
    }

    Origin named(String name) {
        return listed.computeIfAbsent(name, _ -> create(name, true, settingsOf(name)));
    }

    Origin create(String name, boolean listed, UpstreamSettings upstream) {
        return new Origin(
                name, name, listed, upstream, policy(name, upstream, registry), new UriTags(upstream.maxUriTags()));
    }

    /** @param asked the URL before any filter, such as a load balancer's, changed it */
    Origin of(URI uri, @Nullable URI asked) {
        Origin entry = listed(uri);
        if (entry == null && asked != null) {
            entry = listed(asked);
        }
        if (entry != null) {
            return entry;
        }
        String origin = originOf(uri);
        return unlisted(origin.substring(origin.indexOf("://") + 3));
    }

    /** Of the entries whose URL this one starts with, the longest, and then the first. */
    private @Nullable Origin listed(URI uri) {
        String url = originOf(uri) + uri.getRawPath() + "/";
        for (Entry entry : entries) {
            if (url.startsWith(entry.prefix())) {
                return named(entry.name());
            }
        }
        return null;
    }

    /** Scheme, host and port, spelt one way. */
    static String originOf(URI uri) {
        String scheme = requireNonNullElse(uri.getScheme(), "http").toLowerCase(Locale.ROOT);
        // Not getHost(), which is null for a name with an underscore.
        String authority = requireNonNullElse(uri.getRawAuthority(), "localhost");
        String host = authority.substring(authority.lastIndexOf('@') + 1).toLowerCase(Locale.ROOT);
        String usualPort = scheme.equals("https") ? ":443" : ":80";
        return scheme + "://" + (host.endsWith(usualPort) ? host.substring(0, host.lastIndexOf(':')) : host);
    }

    private Origin unlisted(String host) {
        Origin known = measured.get(host);
        if (known == null
                && measured.size() < MAX_MEASURED
                && !settings.upstreams().containsKey(host)) {
            known = measured.computeIfAbsent(host, _ -> create(host, false, defaults));
        }
        return known != null ? known : others.get(host);
    }

    private Origin other(String host) {
        return new Origin(
                host, "other", false, defaults, policy(host, defaults, new CompositeMeterRegistry()), new UriTags(0));
    }

    private ResiliencePolicy policy(String name, UpstreamSettings upstream, MeterRegistry meters) {
        return new ResiliencePolicy(
                name, upstream, descriptors.upstreamCalls(upstream.maxConcurrent()), streams, meters);
    }

    private UpstreamSettings settingsOf(String name) {
        UpstreamSettings upstream = settings.upstreams().get(name);
        if (upstream == null) {
            throw new BadSetting("ballast.upstreams.%s.url is not set. The known upstreams are %s."
                    .formatted(name, settings.upstreams().keySet()));
        }
        return upstream;
    }
}
