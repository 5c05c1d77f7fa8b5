package ballast.internal.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.net.URI;
import java.util.function.Function;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferFactory;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.reactive.AbstractClientHttpRequest;
import org.springframework.http.client.reactive.ClientHttpRequest;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A fake request that captures the body that a POST would send. Only for a body that can be written again. */
final class BodyText extends AbstractClientHttpRequest {
    private final URI uri;
    private final StringBuilder text = new StringBuilder();

    private BodyText(URI uri) {
        this.uri = uri;
    }

    /** The part of the body that is available synchronously, which for a form is all of it. */
    static String of(Function<? super ClientHttpRequest, Mono<Void>> write, URI uri) {
        BodyText request = new BodyText(uri);
        Mono.defer(() -> write.apply(request)).onErrorComplete().subscribe().dispose();
        return request.text.toString();
    }

    @Override
    public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
        return Flux.from(body)
                .doOnNext(buffer -> text.append(buffer.toString(ISO_8859_1)))
                .then();
    }

    @Override
    public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> body) {
        return writeWith(Flux.concat(body));
    }

    @Override
    public Mono<Void> setComplete() {
        return Mono.empty();
    }

    @Override
    public HttpMethod getMethod() {
        return HttpMethod.POST;
    }

    @Override
    public URI getURI() {
        return uri;
    }

    @Override
    public DataBufferFactory bufferFactory() {
        return DefaultDataBufferFactory.sharedInstance;
    }

    @Override
    @SuppressWarnings("TypeParameterUnusedInFormals") // The signature is Spring's.
    public <T> T getNativeRequest() {
        throw new UnsupportedOperationException("This request is never sent.");
    }

    @Override
    protected void applyHeaders() {}

    @Override
    protected void applyCookies() {}
}
