package ballast.internal.client;

import ballast.internal.core.RequestContext;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The calls that were answered with Retry-After, until their request ends. The breaker ignores throttling, so only
 * this keeps a handler's own {@code retry()} from multiplying the load on an upstream that sheds.
 */
final class ThrottledCalls {
    // About the most requests that can be in flight. Calls over this limit are not tracked, and so not throttled.
    private static final int MAX_CALLS = 10_000;

    private record Key(RequestContext request, Object record) {}

    private final Map<Key, Long> notBefore = new ConcurrentHashMap<>();

    void add(RequestContext request, Suspects.Call call, Duration wait) {
        Key key = new Key(request, call.record());
        if (notBefore.size() < MAX_CALLS && notBefore.put(key, System.nanoTime() + wait.toNanos()) == null) {
            request.resources().add(() -> notBefore.remove(key));
        }
    }

    /** Null if this request may make the call now. */
    @Nullable
    Duration waitLeft(@Nullable RequestContext request, Supplier<Suspects.Call> call) {
        if (request == null || notBefore.isEmpty()) {
            return null;
        }
        Long until = notBefore.get(new Key(request, call.get().record()));
        long left = until == null ? 0 : until - System.nanoTime();
        return left > 0 ? Duration.ofNanos(left) : null;
    }
}
