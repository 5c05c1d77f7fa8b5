package ballast.internal.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ballast.internal.settings.SecuritySettings;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.jwt.ReactiveJwtDecoder;
import reactor.core.publisher.Mono;

class RefreshingJwtDecoderTest {

    private Instant now = Instant.EPOCH;
    private boolean down;
    private int fetches;

    private final RefreshingJwtDecoder decoder = new RefreshingJwtDecoder(
            Mono.fromSupplier(this::fetch), new Binder().bindOrCreate("none", SecuritySettings.class), () -> now);

    @Test
    void keysAreReplacedAfter30Seconds() {
        assertThat(keysAt(0)).isOne();
        assertThat(keysAt(29)).isOne();
        assertThat(keysAt(30)).isEqualTo(2);
    }

    @Test
    void inAnOutageTheLastKeysServeForAnHourWithOneFetchEvery30Seconds() {
        keysAt(0);
        down = true;
        for (int second = 1; second < 3600; second++) {
            assertThat(keysAt(second)).isOne();
        }
        assertThat(fetches).isEqualTo(120);
        assertThatThrownBy(() -> keysAt(3600)).hasMessage("down");

        down = false;
        assertThat(keysAt(3600)).isEqualTo(122);
    }

    @Test
    void aKeyServerThatHangsDoesNotHoldUpTokensWhoseKeysAreTrusted() {
        Mono<ReactiveJwtDecoder> answersOnce = Mono.defer(() -> fetches == 0 ? Mono.just(fetch()) : Mono.never());
        var hanging = new RefreshingJwtDecoder(
                answersOnce, new Binder().bindOrCreate("none", SecuritySettings.class), () -> now);
        hanging.decode("a").block();
        now = now.plusSeconds(31);

        assertThat(hanging.decode("b").block(Duration.ofSeconds(30)).getTokenValue())
                .isEqualTo("b");
    }

    /** A decoder that tells which fetch its keys came from. */
    private ReactiveJwtDecoder fetch() {
        int fetch = ++fetches;
        if (down) {
            throw new IllegalStateException("down");
        }
        return token -> Mono.just(Jwt.withTokenValue(token)
                .header("alg", "RS256")
                .claim("fetch", fetch)
                .build());
    }

    private int keysAt(int second) {
        now = Instant.ofEpochSecond(second);
        return decoder.decode("a").block().<Integer>getClaim("fetch");
    }
}
