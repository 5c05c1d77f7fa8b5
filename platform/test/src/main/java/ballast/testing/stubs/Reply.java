package ballast.testing.stubs;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServerResponse;

/** An answer not yet sent. A {@link Mono} body goes out with a length; any other is chunked, with backpressure. */
public record Reply(int status, String contentType, Publisher<String> body) {

    public static Reply json(int status, String body) {
        return new Reply(status, "application/json", Mono.just(body));
    }

    public Reply withBody(Publisher<String> other) {
        return new Reply(status, contentType, other);
    }

    public Mono<Void> send(HttpServerResponse response) {
        // Netty would encode it a character at a time, and take more CPU than the service that is being measured.
        Publisher<byte[]> bytes = body instanceof Mono<String> whole
                ? whole.map(text -> text.getBytes(UTF_8))
                : Flux.from(body).map(text -> text.getBytes(UTF_8));
        return response.status(status)
                .header("Content-Type", contentType)
                .sendByteArray(bytes)
                .then();
    }
}
