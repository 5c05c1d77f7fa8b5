package ballast.internal.admission;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The URLs that a route has just refused, so that the next such request finds its limiter without being routed. */
public final class ShedUrls {
    // About half a megabyte. A flood of more URLs than this is refused the slow way.
    private static final int MAX_URLS = 1024;
    private static final int MAX_LENGTH = 512;
    // Then every request is spared the lookup again. A flood renews it many times a second.
    private static final long KEPT_FOR = TimeUnit.SECONDS.toNanos(1);

    /** @param pattern the route's name in metrics */
    public record Route(LoadShedder shedder, String pattern) {}

    private final Map<String, Route> routes = new ConcurrentHashMap<>();
    private final LongSupplier nanoTime;
    private volatile long addedAt;

    public ShedUrls(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
    }

    void add(String method, String url, @Nullable String accept, Route route) {
        String key = key(method, url, accept);
        if (routes.size() >= MAX_URLS) {
            routes.clear();
        }
        if (key.length() <= MAX_LENGTH) {
            addedAt = nanoTime.getAsLong();
            routes.put(key, route);
        }
    }

    public boolean isEmpty() {
        if (!routes.isEmpty() && nanoTime.getAsLong() - addedAt > KEPT_FOR) {
            routes.clear();
        }
        return routes.isEmpty();
    }

    public @Nullable Route find(String method, String url, @Nullable String accept) {
        return routes.get(key(method, url, accept));
    }

    private static String key(String method, String url, @Nullable String accept) {
        return method + ' ' + url + ' ' + accept;
    }
}
