package ballast.internal.client;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.HttpCookie;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.reactive.ClientHttpRequest;
import org.springframework.http.client.reactive.ClientHttpRequestDecorator;
import org.springframework.util.MultiValueMap;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Writes a call's request. It follows the progress of a streamed body, and keeps a whole one that may be sent again. */
final class OutgoingBody {
    static final String IDEMPOTENCY_KEY = "Idempotency-Key";

    // So much can sit in the sockets' buffers that a slow upstream may still be reading it when the time-out passes.
    private static final long LARGE_BYTES = 1024 * 1024;

    private record Copy(HttpHeaders headers, MultiValueMap<String, HttpCookie> cookies, ByteBuffer bytes) {}

    private final Function<? super ClientHttpRequest, Mono<Void>> write;
    private final boolean keep;

    private volatile boolean started;
    private volatile boolean streamed;
    private volatile long bytes;
    private volatile long progressAt = System.nanoTime();
    private volatile @Nullable Copy copy;

    /** @param keep whether to keep a request that has an idempotency key */
    OutgoingBody(Function<? super ClientHttpRequest, Mono<Void>> write, boolean keep) {
        this.write = write;
        this.keep = keep;
    }

    /** A retry gets the same bytes, since the application's publisher might give others, or none. */
    Mono<Void> writeTo(ClientHttpRequest request) {
        Copy kept = copy;
        if (kept != null) {
            kept.headers().forEach(request.getHeaders()::putIfAbsent);
            request.getCookies().addAll(kept.cookies());
            return request.writeWith(Mono.fromSupplier(
                    () -> request.bufferFactory().wrap(kept.bytes().duplicate())));
        }
        started = true;
        return write.apply(request.getMethod().equals(HttpMethod.GET) ? request : new Watched(request));
    }

    /** @param declared the request's headers as the application gave them */
    boolean mayBeRepeated(HttpHeaders declared) {
        return copy != null || (keep && !started && declared.containsHeader(IDEMPOTENCY_KEY));
    }

    boolean isStreamed() {
        return streamed;
    }

    boolean isLarge() {
        return bytes > LARGE_BYTES;
    }

    Duration quietFor() {
        return Duration.ofNanos(System.nanoTime() - progressAt);
    }

    private final class Watched extends ClientHttpRequestDecorator {
        Watched(ClientHttpRequest request) {
            super(request);
        }

        @Override
        public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
            if (!(body instanceof Mono<? extends DataBuffer> whole)) {
                streamed = true;
                return super.writeWith(counted(body));
            }
            if (!isToBeKept()) {
                return super.writeWith(whole);
            }
            // Copied now, since those that are sent include Host, which a redirect changes.
            HttpHeaders headers = HttpHeaders.copyOf(getHeaders());
            return super.writeWith(whole.doOnNext(bytes -> keep(headers, bytes)));
        }

        @Override
        public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> body) {
            streamed = true;
            return super.writeAndFlushWith(Flux.from(body).map(this::counted));
        }

        @Override
        public Mono<Void> setComplete() {
            if (isToBeKept()) {
                keep(HttpHeaders.copyOf(getHeaders()), DefaultDataBufferFactory.sharedInstance.allocateBuffer(0));
            }
            return super.setComplete();
        }

        private boolean isToBeKept() {
            return keep && getHeaders().containsHeader(IDEMPOTENCY_KEY);
        }

        private void keep(HttpHeaders headers, DataBuffer body) {
            ByteBuffer content = ByteBuffer.allocate(body.readableByteCount());
            body.toByteBuffer(content);
            copy = new Copy(headers, getCookies(), content.clear());
        }

        private Flux<DataBuffer> counted(Publisher<? extends DataBuffer> body) {
            return Flux.<DataBuffer>from(body).doOnNext(buffer -> {
                long total = bytes + buffer.readableByteCount();
                bytes = total;
                progressAt = System.nanoTime();
            });
        }
    }
}
