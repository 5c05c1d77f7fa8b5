package ballast.internal.client;

import static java.util.Objects.requireNonNullElse;

import ballast.internal.core.BodyMemory;
import ballast.internal.core.Cause;
import ballast.internal.core.Problem;
import ballast.internal.core.RequestContext;
import ballast.internal.core.Traces;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import org.springframework.core.codec.DecodingException;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.client.reactive.ClientHttpResponse;
import org.springframework.http.client.reactive.ClientHttpResponseDecorator;
import org.springframework.util.StringUtils;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;
import reactor.core.publisher.MonoSink;
import reactor.util.context.ContextView;

/**
 * The reading phase of an {@link UpstreamCall}, on the same loop. The body is decompressed, bounded, copied out of
 * pooled memory, and released if nobody reads it.
 */
final class UpstreamResponse extends ClientHttpResponseDecorator {
    // Reading this much of an unwanted body is cheaper than a new connection.
    private static final long MAX_DRAINED_BYTES = 64 * 1024;

    private final Upstream upstream;
    private final UpstreamRequest details;
    private final @Nullable RequestContext request;
    private final boolean safe;
    private final UpstreamCall call;
    private final BodyMemory.Lease lease;
    private final Disposable releaseWithRequest;
    // The only state that other threads change. The first to set it owns the body.
    private final AtomicBoolean claimed = new AtomicBoolean();

    private volatile @Nullable Problem lost;
    private volatile long bytes;
    private Disposable subscription = Disposables.disposed();
    private @Nullable FluxSink<DataBuffer> reader;
    private boolean subscribed;
    private boolean delivered;
    private boolean decoding;
    private boolean complete;
    private long progressAt = System.nanoTime();

    UpstreamResponse(
            ClientHttpResponse response,
            Upstream upstream,
            UpstreamRequest details,
            boolean safe,
            ContextView context,
            UpstreamCall call) {
        super(DecompressedResponse.ifCompressed(response));
        this.upstream = upstream;
        this.details = details;
        this.request = RequestContext.of(context);
        this.safe = safe;
        this.call = call;
        lease = upstream.memory().lease(request);
        releaseWithRequest = () -> call.onLoop(this::releaseUnread);
    }

    void deliverTo(MonoSink<ClientHttpResponse> caller) {
        delivered = true;
        // A call can outlive its request, for example behind Mono.cache(). Its timer then releases an unread body.
        if (request != null && !request.hasEnded()) {
            request.resources().add(releaseWithRequest);
        }
        details.answeredBy(this);
        caller.success(this);
    }

    @Override
    public Flux<DataBuffer> getBody() {
        return Traces.carry(Flux.create(this::claim, FluxSink.OverflowStrategy.IGNORE));
    }

    private void claim(FluxSink<DataBuffer> sink) {
        if (claimed.compareAndSet(false, true)) {
            call.onLoop(() -> read(sink), () -> sink.error(requireNonNullElse(lost, notReadInTime())));
        } else if (lost != null) {
            sink.error(lost);
        } else if (getStatusCode().isError()) {
            // WebClient reads the body again when an onStatus handler returns no error, and would treat an empty body
            // as success.
            sink.error(upstream.problem(this));
        } else {
            sink.complete();
        }
    }

    private void read(FluxSink<DataBuffer> sink) {
        reader = sink;
        if (isEventStream()) {
            call.becomeStream();
        }
        BaseSubscriber<DataBuffer> source = new BaseSubscriber<>() {
            @Override
            protected void hookOnSubscribe(Subscription unused) {
                // Demand comes from the reader.
            }

            @Override
            protected void hookOnNext(DataBuffer pooled) {
                DataBuffer buffer = BodyMemory.onHeap(pooled);
                if (admit(buffer.readableByteCount())) {
                    sink.next(buffer);
                }
            }

            @Override
            protected void hookOnComplete() {
                complete = true;
                reader = null;
                if (!decoding) {
                    call.end(new Ending.Completed());
                }
                sink.complete();
            }

            @Override
            protected void hookOnError(Throwable error) {
                call.end(
                        error instanceof DecodingException
                                ? new Ending.Unreadable(error)
                                : new Ending.ConnectionFailed(error));
            }
        };
        subscribed = true;
        subscription = source;
        super.getBody().subscribe(source);
        // A decoder cancels the body before it signals its error.
        sink.onCancel(() -> call.onLoop(() -> {
            if (!decoding) {
                call.cancel();
            }
        }));
        sink.onRequest(count -> call.onLoop(() -> source.request(count)));
    }

    private boolean admit(int count) {
        long total = bytes + count;
        bytes = total;
        progressAt = System.nanoTime();
        long limit = upstream.settings().maxReply().toBytes();
        if (isStreaming()) {
            startStreaming();
        } else if (total > limit && (upstream.origin().listed() || !upstream.isPlain())) {
            // Any other client is left to its codecs' own limit.
            call.end(new Ending.Oversized(limit));
        } else {
            try {
                lease.require(total);
            } catch (Problem full) {
                // A 503 would ask the caller to repeat a write that has been applied.
                call.end(new Ending.Aborted(
                        safe
                                ? full
                                : upstream.problem(Cause.UPSTREAM_FAILED, "sent a reply that there is no room for")));
            }
        }
        return reader != null;
    }

    /** Marks that decoding has started. The call then waits for the decoder's result before it ends. */
    void decoding() {
        call.onLoop(() -> decoding = true);
    }

    void decoded() {
        decodingEnded(new Ending.Completed());
    }

    void decodingCancelled() {
        call.cancel();
    }

    void decodingEnded(Ending ending) {
        call.onLoop(() -> {
            decoding = false;
            // If the body was never subscribed to, the decoder rejected its headers or a filter replaced it.
            if (subscribed || ending instanceof Ending.Unreadable) {
                call.end(ending);
            }
        });
    }

    private void releaseUnread() {
        if (claimed.compareAndSet(false, true)) {
            lost = notReadInTime();
            subscription = drain(() -> call.end(new Ending.Completed()));
        }
    }

    /** Reads and discards a short body, so that the connection can be reused. */
    Disposable drain(Runnable then) {
        subscribed = true;
        return super.getBody()
                .map(BodyMemory::onHeap)
                .scan(0L, (total, buffer) -> total + buffer.readableByteCount())
                .takeWhile(total -> total <= MAX_DRAINED_BYTES)
                .onErrorComplete()
                .subscribe(null, null, then);
    }

    /** Closes the connection unless the body has ended. Any remaining subscriber gets the failure. */
    void close(@Nullable Problem failure) {
        lease.dispose();
        if (request != null) {
            request.resources().remove(releaseWithRequest);
        }
        if (!subscribed) {
            lost = failure;
            subscription = drain(() -> {});
        }
        subscription.dispose();
        FluxSink<DataBuffer> waiting = reader;
        reader = null;
        if (waiting != null && failure != null && !waiting.isCancelled()) {
            waiting.error(failure);
        }
    }

    /**
     * Whether the body is being streamed to a reader. An idle time-out then applies instead of the size limit and
     * deadline.
     */
    boolean isStreaming() {
        return reader != null
                && switch (details.reading()) {
                    case WHOLE -> false;
                    case BYTES -> upstream.isPlain() || isPassedOn();
                    case ELEMENTS -> isPassedOn();
                };
    }

    /** Events may be slow to come, even for a reader that collects them. */
    boolean isEventStream() {
        return reader != null
                && details.reading() != UpstreamRequest.Reading.WHOLE
                && hasType(MediaType.TEXT_EVENT_STREAM_VALUE);
    }

    private boolean isPassedOn() {
        return request != null ? request.isStreaming() : hasStreamType();
    }

    void startStreaming() {
        lease.dispose();
        call.streaming();
    }

    Upstream upstream() {
        return upstream;
    }

    RuntimeException failure(Problem problem) {
        return call.failure(problem);
    }

    RuntimeException statusFailure() {
        return failure(upstream.problem(this));
    }

    boolean hasBytes() {
        return bytes > 0;
    }

    Duration quietFor() {
        return Duration.ofNanos(System.nanoTime() - progressAt);
    }

    boolean wasDelivered() {
        return delivered;
    }

    boolean waitsForReader() {
        return !complete && (reader == null || reader.requestedFromDownstream() == 0);
    }

    boolean isComplete() {
        return complete;
    }

    /** An empty stream is valid. */
    boolean wasEmpty() {
        return bytes == 0 && !hasStreamType();
    }

    private boolean hasStreamType() {
        return hasType(MediaType.APPLICATION_NDJSON_VALUE) || hasType(MediaType.TEXT_EVENT_STREAM_VALUE);
    }

    private boolean hasType(String type) {
        return StringUtils.startsWithIgnoreCase(getHeaders().getFirst(HttpHeaders.CONTENT_TYPE), type);
    }

    private Problem notReadInTime() {
        return upstream.problem(Cause.DEADLINE, "sent a reply that was not read in time");
    }
}
