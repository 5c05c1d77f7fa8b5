package ballast.internal.server;

import ballast.internal.core.BodyMemory;
import ballast.internal.core.Cause;
import ballast.internal.core.Problem;
import ballast.internal.core.RelayedBody;
import ballast.internal.core.RequestContext;
import ballast.internal.core.Traces;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import reactor.core.publisher.Flux;
import reactor.netty.channel.AbortedException;

/** Limits a request's body in size, time and memory. One that is streamed is limited by silence. */
final class GuardedRequest extends ServerHttpRequestDecorator {

    // A smaller body is no stream, however it is read, so a caller that dribbles one still meets the body time-out.
    private static final long MIN_STREAMED_BYTES = 64 * 1024;
    // Less than this is no progress, or a byte at a time could hold a permit for weeks.
    private static final long PROGRESS_BYTES = 16 * 1024;
    // What Reactor Netty queues for a slow upstream: 128 buffers.
    private static final long MAX_RELAYED_BYTES = 128 * 8 * 1024;

    private final long maxBytes;
    private final RequestContext request;
    private final RequestClock clock;
    private final BodyMemory memory;

    private GuardedRequest(
            ServerHttpRequest http, long maxBytes, RequestContext request, RequestClock clock, BodyMemory memory) {
        super(http);
        this.maxBytes = maxBytes;
        this.request = request;
        this.clock = clock;
        this.memory = memory;
    }

    static ServerHttpRequest of(
            ServerHttpRequest http, long maxBytes, RequestContext request, RequestClock clock, BodyMemory memory) {
        long declared = http.getHeaders().getContentLength();
        requireWithin(declared, maxBytes);
        return hasBody(http.getHeaders()) ? new GuardedRequest(http, maxBytes, request, clock, memory) : http;
    }

    static boolean hasBody(HttpHeaders headers) {
        return headers.getContentLength() > 0 || headers.containsHeader(HttpHeaders.TRANSFER_ENCODING);
    }

    /** Memory is reserved only here, after authentication, so that unauthenticated callers cannot exhaust it. */
    @Override
    public Flux<DataBuffer> getBody() {
        return Traces.carry(Flux.deferContextual(context -> {
            BodyMemory.Lease lease = memory.lease(request);
            request.resources().add(lease);
            clock.startUpload();
            AtomicLong received = new AtomicLong();
            // A reader that collects the whole body asks for all of it at once.
            AtomicBoolean inPieces = new AtomicBoolean();
            boolean relayed = RelayedBody.isMarkedIn(context);
            return getDelegate()
                    .getBody()
                    .onErrorMap(
                            error -> error instanceof IOException || error instanceof AbortedException,
                            error -> new Problem(Cause.BAD_REQUEST, "The body was cut off.", error))
                    .map(BodyMemory::onHeap)
                    .doOnNext(buffer -> {
                        long total = received.addAndGet(buffer.readableByteCount());
                        requireWithin(total, maxBytes);
                        boolean streamed = inPieces.get() && total > MIN_STREAMED_BYTES;
                        lease.require(streamed && relayed ? Math.min(total, MAX_RELAYED_BYTES) : total);
                        if (streamed
                                && total / PROGRESS_BYTES > (total - buffer.readableByteCount()) / PROGRESS_BYTES) {
                            clock.uploadProgressed();
                        }
                    })
                    .doOnRequest(count -> inPieces.set(count != Long.MAX_VALUE))
                    .doOnTerminate(clock::startDeadline)
                    .doOnCancel(clock::startDeadline);
        }));
    }

    private static void requireWithin(long bytes, long maxBytes) {
        if (bytes > maxBytes) {
            throw new Problem(Cause.BODY_TOO_LARGE, "The body is larger than " + maxBytes + " bytes.");
        }
    }
}
