package ballast.internal.security;

import static org.assertj.core.api.Assertions.assertThat;

import ballast.internal.core.Cause;
import ballast.internal.core.Problem;
import ballast.internal.settings.SecuritySettings;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.oauth2.server.resource.authentication.BearerTokenAuthenticationToken;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** The cache with its refresher, at the default settings, in simulated time. */
class TokenCacheTest {

    private static final SecuritySettings DEFAULTS = new Binder().bindOrCreate("none", SecuritySettings.class);
    private static final Mono<Void> UP = Mono.empty();
    private static final Mono<Void> DOWN = Mono.error(new Problem(Cause.UPSTREAM_FAILED, "Down."));

    private final List<String> checked = new ArrayList<>();
    private Instant now = Instant.EPOCH;
    private Instant expiry;
    private Function<String, Mono<Void>> identity = _ -> UP;

    private final TokenCache cache = new TokenCache(
            token -> {
                checked.add(token);
                return identity.apply(token)
                        .thenReturn(new TokenVerifier.Verified(new TestingAuthenticationToken("ada", ""), expiry));
            },
            DEFAULTS,
            () -> now,
            new SimpleMeterRegistry());

    @AutoClose
    private final TokenRefresher refresher = new TokenRefresher(cache, DEFAULTS.tokenTtl(), () -> now);

    @ParameterizedTest
    @CsvSource({"3600,30", "15,15"})
    void evenInAnOutageATokenLastsAtMost30SecondsAndNeverPastItsExpiry(int expiresIn, int lasts) {
        expiry = now.plusSeconds(expiresIn);
        use("a");
        identity = _ -> DOWN;
        for (int second = 0; second < lasts; second++) {
            assertThat(use("a")).isTrue();
            pass(1);
        }
        assertThat(use("a")).isFalse();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 5, 8, 11, 16, 19, 25})
    void aSteadyCallerRidesOutAnOutageWheneverItBegins(int period) {
        // 10 s of outage, a last call's time-out, and the open breaker.
        int unreachable = 10 + 2 + 5;
        for (int start = 30; start < 55; start++) {
            for (int second = 0; second < start + 45; second++) {
                boolean down = second >= start && second < start + unreachable;
                identity = _ -> down ? DOWN : UP;
                if (second % period == 0) {
                    assertThat(use("from " + start))
                            .as("at %d s, down from %d s", second, start)
                            .isTrue();
                }
                pass(1);
            }
        }
    }

    @Test
    void onlyTokensInUseAreRefreshed() {
        use("once");
        inUse(1);
        for (int second = 0; second < 120; second++) {
            use("steady");
            pass(1);
        }
        assertThat(checked).filteredOn("once"::equals).hasSize(1);
        assertThat(checked).filteredOn("0"::equals).hasSize(3);
        assertThat(checked).filteredOn("steady"::equals).hasSize(13);
    }

    @Test
    void aRefreshThatIsRefusedDropsTheTokenAtOnce() {
        inUse(1);
        identity = _ -> Mono.error(new TokenRefusedException(Refusal.INACTIVE, "revoked"));
        pass(9);
        assertThat(use("0")).isTrue();
        pass(1);
        assertThat(use("0")).isFalse();
    }

    @Test
    void anOutageDrawsOneCallASecond() {
        inUse(1000);
        pass(9);
        identity = _ -> DOWN;
        checked.clear();
        pass(10);
        assertThat(checked).hasSize(10);

        identity = _ -> UP;
        pass(1);
        assertThat(checked).hasSize(1010);
    }

    @Test
    void refreshesAreBoundedAndStopWhenAnOutageBegins() {
        inUse(1000);
        pass(9);
        checked.clear();
        Sinks.Empty<Void> slow = Sinks.empty();
        identity = _ -> checked.size() == 1 ? UP : slow.asMono();
        pass(1);
        assertThat(checked).hasSize(1 + 64);

        slow.tryEmitError(new Problem(Cause.UPSTREAM_TIMEOUT, "Hung."));
        assertThat(checked).hasSizeLessThan(1 + 64 + 8);
    }

    @Test
    void aRequestSharesARefreshThatIsInFlight() {
        inUse(1);
        Sinks.Empty<Void> slow = Sinks.empty();
        identity = _ -> slow.asMono();
        pass(10);
        now = now.plusSeconds(20);
        var request =
                cache.authenticate(new BearerTokenAuthenticationToken("0")).toFuture();
        slow.tryEmitEmpty();
        assertThat(request).isCompleted();
        assertThat(checked).hasSize(2);
    }

    @Test
    void aTokenWhoseCheckAlwaysFailsHoldsUpNoOther() {
        inUse(1);
        pass(1);
        inUse(2);
        identity = token -> token.equals("0") ? DOWN : UP;
        pass(10);
        assertThat(checked).filteredOn("1"::equals).hasSize(2);
    }

    private void inUse(int tokens) {
        IntStream.range(0, 2 * tokens).forEach(request -> use("" + request / 2));
    }

    private boolean use(String token) {
        return cache.authenticate(new BearerTokenAuthenticationToken(token))
                .onErrorComplete()
                .hasElement()
                .block(Duration.ofSeconds(10));
    }

    private void pass(int seconds) {
        for (int second = 0; second < seconds; second++) {
            now = now.plusSeconds(1);
            refresher.round().subscribe();
        }
    }
}
