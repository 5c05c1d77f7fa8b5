package ballast.internal.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import ballast.internal.core.BodyMemory;
import ballast.internal.core.Cause;
import ballast.internal.core.Problem;
import ballast.internal.core.RequestContext;
import ballast.internal.settings.HttpSettings;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.core.io.buffer.PooledDataBuffer;
import org.springframework.http.MediaType;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** Streamed replies. They have their own concurrency limit, since each can outlive any deadline. */
public final class Streams {

    // A JSON array up to this size goes out whole, so a failure part-way still gets its own status.
    private static final int JSON_BATCH_BYTES = 64 * 1024;
    // Long enough for an early failure to get its own status, and well inside the deadline.
    private static final Duration FIRST_HEARTBEAT = Duration.ofSeconds(1);
    private static final byte[] HEARTBEAT = ":\n\n".getBytes(UTF_8);

    private final Semaphore permits;
    private final Duration firstHeartbeat;
    private final Duration heartbeat;
    private final Sinks.Empty<DataBuffer> closing = Sinks.empty();

    Streams(HttpSettings settings, MeterRegistry registry) {
        permits = new Semaphore(settings.maxStreams());
        heartbeat = settings.streamSilence().dividedBy(2);
        firstHeartbeat = Collections.min(
                List.of(FIRST_HEARTBEAT, heartbeat, settings.deadline().dividedBy(2)));
        Gauge.builder("ballast.streams.active", () -> settings.maxStreams() - permits.availablePermits())
                .register(registry);
    }

    /** Aborts server-sent events, which would never end by themselves. Their readers reconnect elsewhere. */
    public void endEvents() {
        closing.tryEmitError(new Problem(Cause.SHUTTING_DOWN, "This instance is shutting down."));
    }

    /** Only the last batch of JSON is short. If the first is short, it is the whole reply and need not be streamed. */
    static boolean isWhole(@Nullable DataBuffer first, @Nullable MediaType type) {
        return first != null
                && first.readableByteCount() < JSON_BATCH_BYTES
                && MediaType.APPLICATION_JSON.equalsTypeAndSubtype(type);
    }

    void admit(RequestContext request) {
        if (!permits.tryAcquire()) {
            throw new Problem(Cause.TOO_MANY_STREAMS, "Too many streams are open.");
        }
        request.resources().add(permits::release);
        request.startStreaming();
    }

    Flux<DataBuffer> shape(Flux<DataBuffer> source, @Nullable MediaType type, EventLoop loop) {
        Flux<DataBuffer> body =
                source.map(buffer -> buffer instanceof PooledDataBuffer ? BodyMemory.onHeap(buffer) : buffer);
        if (MediaType.TEXT_EVENT_STREAM.equalsTypeAndSubtype(type)) {
            return withHeartbeats(body, Schedulers.fromExecutorService(loop));
        }
        return MediaType.APPLICATION_JSON.equalsTypeAndSubtype(type) ? batched(body) : body;
    }

    private Flux<DataBuffer> withHeartbeats(Flux<DataBuffer> events, Scheduler loop) {
        Flux<DataBuffer> heartbeats = Flux.interval(firstHeartbeat, heartbeat, loop)
                .onBackpressureDrop()
                .map(tick -> DefaultDataBufferFactory.sharedInstance.wrap(HEARTBEAT));
        Sinks.Empty<Void> ended = Sinks.empty();
        Flux<DataBuffer> untilEnded = heartbeats.mergeWith(closing.asMono()).takeUntilOther(ended.asMono());
        return Flux.merge(1, events.doOnComplete(ended::tryEmitEmpty), untilEnded);
    }

    private static Flux<DataBuffer> batched(Flux<DataBuffer> pieces) {
        AtomicInteger bytes = new AtomicInteger();
        return pieces.bufferUntil(piece -> {
                    boolean full = bytes.addAndGet(piece.readableByteCount()) >= JSON_BATCH_BYTES;
                    if (full) {
                        bytes.set(0);
                    }
                    return full;
                })
                .map(DefaultDataBufferFactory.sharedInstance::join);
    }
}
