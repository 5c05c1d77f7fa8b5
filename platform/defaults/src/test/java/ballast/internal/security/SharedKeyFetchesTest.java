package ballast.internal.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.WebClientResponseException;
import reactor.core.publisher.Mono;
import reactor.test.scheduler.VirtualTimeScheduler;

class SharedKeyFetchesTest {

    private static final ClientRequest KEYS = ClientRequest.create(
                    HttpMethod.GET, URI.create("http://identity.invalid/keys"))
            .build();

    private final VirtualTimeScheduler time = VirtualTimeScheduler.getOrSet();
    private final SharedKeyFetches filter = new SharedKeyFetches();
    private HttpStatus status = HttpStatus.OK;
    private int fetches;

    @AfterEach
    void realTime() {
        VirtualTimeScheduler.reset();
    }

    @Test
    void oneFetchServesAllForFiveSeconds() {
        assertThat(keys().block()).isEqualTo("set 1");
        time.advanceTimeBy(Duration.ofMillis(4999));
        assertThat(keys().block()).isEqualTo("set 1");
        time.advanceTimeBy(Duration.ofMillis(1));
        assertThat(keys().block()).isEqualTo("set 2");
    }

    @Test
    void aPeriodicFetchNeitherUsesNorReplacesTheSharedOne() {
        assertThat(keys().contextWrite(SharedKeyFetches::bypass).block()).isEqualTo("set 1");
        assertThat(keys().block()).isEqualTo("set 2");
        assertThat(keys().contextWrite(SharedKeyFetches::bypass).block()).isEqualTo("set 3");
        assertThat(keys().block()).isEqualTo("set 2");
    }

    @Test
    void aFailureIsNotReused() {
        status = HttpStatus.BAD_GATEWAY;
        assertThatThrownBy(keys()::block).isInstanceOf(WebClientResponseException.BadGateway.class);

        status = HttpStatus.OK;
        assertThat(keys().block()).isEqualTo("set 2");
    }

    private Mono<String> keys() {
        return filter.filter(
                        KEYS,
                        _ -> Mono.just(ClientResponse.create(status)
                                .body("set " + ++fetches)
                                .build()))
                .flatMap(response -> response.bodyToMono(String.class));
    }
}
