package ballast.internal.admission;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The requests that a route has just refused, so that the next such one finds its limiter without being routed. Any
 * header may choose the handler, as an API version does. So each must match, except those that have differed among the
 * route's own refused requests, as a trace id does.
 */
public final class ShedUrls {

    // About a megabyte. A flood of more URLs than this is refused the slow way.
    private static final int MAX_URLS = 1024;
    private static final int MAX_KEY_LENGTH = 1024;
    // A bit of a long for each.
    private static final int MAX_HEADERS = Long.SIZE;
    // Then every request is spared the lookup again. A flood renews it many times a second.
    private static final long KEPT_FOR = TimeUnit.SECONDS.toNanos(1);

    /** @param pattern the route's name in metrics */
    public record Route(LoadShedder shedder, String pattern) {}

    /** Holds hashes of the headers' values, so that no token is kept. */
    private static final class Refused {
        final Route route;
        final int[] values;
        final long varying;

        Refused(Route route, int[] values, long varying) {
            this.route = route;
            this.values = values;
            this.varying = varying;
        }

        long differingFrom(int[] others) {
            long differing = 0;
            for (int at = 0; at < values.length; at++) {
                differing |= values[at] == others[at] ? 0 : 1L << at;
            }
            return differing;
        }

        Refused followedBy(Refused next) {
            return route.equals(next.route) ? new Refused(route, values, varying | differingFrom(next.values)) : next;
        }
    }

    private final Map<String, Refused> refused = new ConcurrentHashMap<>();
    private final LongSupplier nanoTime;
    private volatile long addedAt;

    public ShedUrls(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
    }

    void add(String method, String url, HttpHeaders headers, Route route) {
        String key = key(method, url, headers);
        if (refused.size() >= MAX_URLS) {
            refused.clear();
        }
        if (key.length() <= MAX_KEY_LENGTH && headers.size() <= MAX_HEADERS) {
            addedAt = nanoTime.getAsLong();
            refused.merge(key, new Refused(route, values(headers), 0), Refused::followedBy);
        }
    }

    public boolean isEmpty() {
        if (!refused.isEmpty() && nanoTime.getAsLong() - addedAt > KEPT_FOR) {
            refused.clear();
        }
        return refused.isEmpty();
    }

    public @Nullable Route find(String method, String url, HttpHeaders headers) {
        Refused known = refused.get(key(method, url, headers));
        return known != null && (known.differingFrom(values(headers)) & ~known.varying) == 0 ? known.route : null;
    }

    /** Its parts are on lines of their own, since none can hold a line break. */
    private static String key(String method, String url, HttpHeaders headers) {
        StringBuilder key = new StringBuilder(256).append(method).append('\n').append(url);
        key.append('\n').append(headers.get(HttpHeaderNames.ACCEPT));
        headers.iteratorCharSequence()
                .forEachRemaining(header -> key.append('\n').append(header.getKey()));
        return key.toString();
    }

    private static int[] values(HttpHeaders headers) {
        int[] hashes = new int[headers.size()];
        var each = headers.iteratorCharSequence();
        for (int at = 0; at < hashes.length; at++) {
            hashes[at] = each.next().getValue().toString().hashCode();
        }
        return hashes;
    }
}
