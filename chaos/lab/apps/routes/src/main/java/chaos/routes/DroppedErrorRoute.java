package chaos.routes;

import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;

/** A filter swaps error responses for a fallback, and never reads or releases the one it drops. */
@RestController
class DroppedErrorRoute {

    private final WebClient forgiving;

    DroppedErrorRoute(@Qualifier("directory") WebClient directory) {
        forgiving = directory
                .mutate()
                .filter((request, next) -> next.exchange(request).map(DroppedErrorRoute::orFallback))
                .build();
    }

    @GetMapping("/mistakes/dropped-error")
    Mono<String> personOrFallback() {
        return forgiving.get().uri("/people/7").retrieve().bodyToMono(String.class);
    }

    private static ClientResponse orFallback(ClientResponse response) {
        return response.statusCode().isError()
                ? ClientResponse.create(HttpStatus.OK).body("fallback").build()
                : response;
    }
}
