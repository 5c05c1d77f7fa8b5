package ballast.internal.security;

import ballast.internal.core.SharedCalls;
import ballast.internal.core.Traces;
import ballast.internal.settings.SecuritySettings;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.jwt.ReactiveJwtDecoder;
import reactor.core.publisher.Mono;

/**
 * Spring's decoder keeps its keys until it meets an unknown key id, so it would trust a withdrawn key forever. This
 * replaces it once its keys are as old as a cached token may be, and keeps the old one while the key server is down.
 */
public final class RefreshingJwtDecoder implements ReactiveJwtDecoder {

    private static final Logger log = LoggerFactory.getLogger(RefreshingJwtDecoder.class);

    // A healthy key server answers within this, and a hanging one must not use up a request's deadline.
    private static final Duration MAX_WAIT_FOR_KEYS = Duration.ofMillis(250);

    private record Loaded(ReactiveJwtDecoder decoder, Instant refreshAt, Instant trustedUntil) {}

    private final Mono<ReactiveJwtDecoder> loader;
    private final SecuritySettings settings;
    private final InstantSource clock;
    private final SharedCalls<String, Loaded> loads = new SharedCalls<>();

    private volatile @Nullable Loaded current;

    /** @param loader gives each subscriber a new decoder that has just fetched its keys */
    public RefreshingJwtDecoder(Mono<ReactiveJwtDecoder> loader, SecuritySettings settings, InstantSource clock) {
        this.loader = loader;
        this.settings = settings;
        this.clock = clock;
    }

    @Override
    public Mono<Jwt> decode(String token) {
        Loaded loaded = current;
        Instant now = clock.instant();
        Mono<Loaded> keys;
        if (loaded == null || !now.isBefore(loaded.trustedUntil())) {
            keys = reload();
        } else if (now.isBefore(loaded.refreshAt())) {
            keys = Mono.just(loaded);
        } else {
            // The fetch continues even if this caller cancels.
            keys = Traces.carry(
                    Mono.fromFuture(reload()::toFuture, true).timeout(MAX_WAIT_FOR_KEYS, Mono.just(loaded)));
        }
        return keys.flatMap(usable -> usable.decoder().decode(token));
    }

    private Mono<Loaded> reload() {
        return loads.join("keys", this::load, _ -> Mono.empty());
    }

    private Mono<Loaded> load() {
        Instant asked = clock.instant();
        return loader.map(decoder ->
                        new Loaded(decoder, asked.plus(settings.tokenTtl()), asked.plus(settings.maxKeyAge())))
                .onErrorResume(this::keepOldKeys)
                .doOnNext(loaded -> current = loaded);
    }

    private Mono<Loaded> keepOldKeys(Throwable error) {
        Loaded old = current;
        Instant now = clock.instant();
        if (old == null || !now.isBefore(old.trustedUntil())) {
            return Mono.error(error);
        }
        log.warn(
                "The signing keys could not be fetched. The last ones are trusted until {}: {}",
                old.trustedUntil(),
                NestedExceptionUtils.getMostSpecificCause(error).toString());
        return Mono.just(new Loaded(old.decoder(), now.plus(settings.tokenTtl()), old.trustedUntil()));
    }
}
