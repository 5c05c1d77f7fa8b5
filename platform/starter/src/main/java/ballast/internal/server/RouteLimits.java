package ballast.internal.server;

import static java.util.Objects.requireNonNullElse;

import ballast.internal.core.Priority;
import ballast.internal.settings.BadSetting;
import ballast.internal.settings.HttpSettings;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.PathContainer;
import org.springframework.util.StringUtils;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import org.springframework.web.util.pattern.PatternParseException;

/** The limits for one request: those of its route, or else the service's. */
record RouteLimits(Duration deadline, long maxBody, Duration bodyTimeout, Priority priority, boolean blocking) {

    private record Entry(@Nullable RequestMethod method, PathPattern path, RouteLimits limits) {}

    static RouteLimits of(ServerWebExchange exchange) {
        return exchange.getRequiredAttribute(RouteLimits.class.getName());
    }

    void attachTo(ServerWebExchange exchange) {
        exchange.getAttributes().put(RouteLimits.class.getName(), this);
    }

    static BiFunction<HttpMethod, PathContainer, RouteLimits> lookup(HttpSettings http) {
        RouteLimits usual =
                new RouteLimits(http.deadline(), http.maxBody().toBytes(), http.bodyTimeout(), Priority.NORMAL, false);
        List<Entry> entries = http.routes().stream()
                .map(route -> new Entry(route.method(), parse(route.path()), of(route, http)))
                .toList();
        return (method, path) -> {
            Entry entry = first(entries, method, path);
            if (HttpMethod.HEAD.equals(method) && (entry == null || entry.method() == null)) {
                entry = first(entries, HttpMethod.GET, path);
            }
            return entry == null ? usual : entry.limits();
        };
    }

    private static @Nullable Entry first(List<Entry> entries, HttpMethod method, PathContainer path) {
        for (Entry entry : entries) {
            if ((entry.method() == null || entry.method().asHttpMethod().equals(method))
                    && entry.path().matches(path)) {
                return entry;
            }
        }
        return null;
    }

    private static RouteLimits of(HttpSettings.Route route, HttpSettings http) {
        return new RouteLimits(
                requireNonNullElse(route.deadline(), http.deadline()),
                requireNonNullElse(route.maxBody(), http.maxBody()).toBytes(),
                requireNonNullElse(route.bodyTimeout(), http.bodyTimeout()),
                route.priority(),
                route.blocking());
    }

    private static PathPattern parse(String path) {
        PathPatternParser parser = PathPatternParser.defaultInstance;
        try {
            return parser.parse(parser.initFullPathPattern(StringUtils.trimTrailingCharacter(path, '/')));
        } catch (PatternParseException e) {
            throw new BadSetting("ballast.http.routes has a bad path, " + path + ": " + e.getMessage());
        }
    }
}
