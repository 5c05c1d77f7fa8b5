package ballast.internal.security;

import ballast.internal.core.SharedCalls;
import java.net.URI;
import java.time.Duration;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/** Spring fetches the key set again for every token with an unknown key id. This makes one fetch serve many. */
public final class SharedKeyFetches implements ExchangeFilterFunction {

    // A rotated key is accepted this soon, and made-up key ids cost at most one fetch in this time.
    private static final Duration REUSE_FOR = Duration.ofSeconds(5);

    private final SharedCalls<URI, String> fetches = new SharedCalls<>();

    /**
     * Skips sharing. A periodic fetch must be fresh, and must not delay fetching a key that is rotated just after it.
     */
    static Context bypass(Context context) {
        return context.put(SharedKeyFetches.class, true);
    }

    @Override
    public Mono<ClientResponse> filter(ClientRequest request, ExchangeFunction next) {
        return Mono.deferContextual(context -> context.hasKey(SharedKeyFetches.class)
                        ? fetch(request, next)
                        : fetches.join(request.url(), () -> fetch(request, next), _ -> Mono.delay(REUSE_FOR)))
                // Keeps the onErrorContinue in Spring's discovery from swallowing this call's errors.
                .onErrorStop()
                .map(json -> ClientResponse.create(HttpStatus.OK)
                        .header(HttpHeaders.CONTENT_TYPE, MediaType.APPLICATION_JSON_VALUE)
                        .body(json)
                        .build());
    }

    private static Mono<String> fetch(ClientRequest request, ExchangeFunction next) {
        return next.exchange(request)
                .flatMap(response -> response.statusCode().isError()
                        ? response.<String>createError()
                        : response.bodyToMono(String.class).defaultIfEmpty(""));
    }
}
