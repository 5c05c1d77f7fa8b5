package ballast.internal.security;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import ballast.internal.runtime.Background;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Checks the tokens in use again after a third of their time in the cache. With the default of 30 s, each then has
 * about 20 s left whenever an outage begins: enough for 10 s of it, a 2 s time-out and 5 s of an open breaker.
 */
public final class TokenRefresher implements AutoCloseable {

    // Keeps up with a full cache of 10,000 tokens while a check takes up to 60 ms.
    private static final int CONCURRENCY = 64;
    // This many in a row indicate an outage. The round then ends, and the next begins with a single call.
    private static final int MAX_CONSECUTIVE_FAILURES = 8;
    // For a team's own introspector or converter that never answers. Calls to identity have their own time-out.
    private static final Duration GIVE_UP_AFTER = Duration.ofSeconds(10);

    private final TokenCache cache;
    private final Duration ttl;
    private final InstantSource clock;
    private final ScheduledExecutorService thread = Background.thread("token-refresh");

    public TokenRefresher(TokenCache cache, Duration ttl, InstantSource clock) {
        this.cache = cache;
        this.ttl = ttl;
        this.clock = clock;
    }

    void start() {
        // A second by default. An outage draws one call per round, too few to open the breaker.
        long pause = Math.max(ttl.toNanos() / 30, Duration.ofMillis(10).toNanos());
        thread.scheduleWithFixedDelay(() -> round().block(), pause, pause, NANOSECONDS);
    }

    /** Tries one token, and the others only if the identity service answered. */
    Mono<Void> round() {
        List<CachedToken> due = due();
        if (due.isEmpty()) {
            return Mono.empty();
        }
        AtomicInteger failures = new AtomicInteger();
        Flux<Boolean> others = Flux.fromIterable(due.subList(1, due.size()))
                .takeWhile(_ -> failures.get() < MAX_CONSECUTIVE_FAILURES)
                .flatMap(
                        token -> refresh(token)
                                .doOnNext(answered -> failures.updateAndGet(count -> answered ? 0 : count + 1)),
                        CONCURRENCY);
        return refresh(due.getFirst()).flatMap(answered -> answered ? others.then() : Mono.empty());
    }

    /** Least recently tried first, so that a token whose check always fails cannot starve the rest. */
    private List<CachedToken> due() {
        Instant now = clock.instant();
        return cache.entries().stream()
                .filter(token -> isInUse(token.usage(), now))
                .filter(token -> !token.last() && now.isBefore(token.until()))
                .filter(token -> !now.isBefore(token.checkedAt().plus(ttl.dividedBy(3))))
                .sorted(Comparator.comparing((CachedToken token) -> token.usage().lastAttempt)
                        .thenComparing(CachedToken::checkedAt))
                .toList();
    }

    /**
     * False for a token that was sent only once, or has been idle for two thirds of the TTL (longer than a tolerated
     * outage).
     */
    private boolean isInUse(CachedToken.Usage usage, Instant now) {
        if (usage.hit) {
            usage.hit = false;
            usage.lastHit = now;
        }
        Instant lastHit = usage.lastHit;
        return lastHit != null && now.isBefore(lastHit.plus(ttl.multipliedBy(2).dividedBy(3)));
    }

    /** Emits true if the token was accepted or refused, and false if it could not be checked. */
    private Mono<Boolean> refresh(CachedToken token) {
        token.usage().lastAttempt = clock.instant();
        return cache.refresh(token)
                .timeout(GIVE_UP_AFTER)
                .thenReturn(true)
                .onErrorResume(error -> Mono.just(error instanceof TokenRefusedException));
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
