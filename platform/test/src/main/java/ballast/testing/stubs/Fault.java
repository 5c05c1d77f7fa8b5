package ballast.testing.stubs;

import io.netty.channel.ChannelOption;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;

/** How a stub answers. It runs on the stub's event loop, so it must not block. */
@FunctionalInterface
public interface Fault {

    Fault NONE = (request, response, normal) -> normal.flatMap(reply -> reply.send(response));

    /**
     * @param normal the healthy reply. Subscribing does the work, so a write is applied only if the fault subscribes.
     */
    Mono<Void> apply(HttpServerRequest request, HttpServerResponse response, Mono<Reply> normal);

    /** Does the work at once and answers late: a write has been applied, and a read may be stale on arrival. */
    static Fault delay(Duration delay) {
        return (request, response, normal) -> NONE.apply(request, response, normal.delayElement(delay));
    }

    /** A server with this many workers, which slows as load rises. It works on even for callers that have gone. */
    static Fault queue(int workers, Duration work) {
        AtomicLong freeAt = new AtomicLong(System.nanoTime());
        return (request, response, normal) -> {
            long now = System.nanoTime();
            long start = Math.max(now, freeAt.getAndUpdate(free -> Math.max(now, free) + work.toNanos() / workers));
            return delay(work.plusNanos(start - now)).apply(request, response, normal);
        };
    }

    /** A server that takes this many calls a second, with bursts of a fifth of that, and gives the rest the refusal. */
    static Fault shed(int perSecond, Fault refusal) {
        long gap = Duration.ofSeconds(1).toNanos() / perSecond;
        long burst = Duration.ofMillis(200).toNanos();
        AtomicLong busyUntil = new AtomicLong(System.nanoTime());
        return refusal.when(_ -> {
            long now = System.nanoTime();
            boolean full = busyUntil.get() - now > burst;
            if (!full) {
                busyUntil.updateAndGet(until -> Math.max(now, until) + gap);
            }
            return full;
        });
    }

    static Fault hang() {
        return (request, response, normal) -> Mono.never();
    }

    /** The status with no body. */
    static Fault status(int status) {
        return (request, response, normal) -> response.status(status).send();
    }

    static Fault retryAfter(int status, String value) {
        return (request, response, normal) ->
                response.status(status).header("Retry-After", value).send();
    }

    static Fault status(int status, int bodyBytes) {
        return reply(new Reply(status, "text/plain", Mono.just("x".repeat(bodyBytes))));
    }

    static Fault reply(Reply reply) {
        return (request, response, normal) -> reply.send(response);
    }

    /** What a proxy's maintenance page looks like. */
    static Fault html() {
        return reply(new Reply(200, "text/html", Mono.just("<html><body>Back soon</body></html>")));
    }

    static Fault redirect(String location) {
        return (request, response, normal) -> response.sendRedirect(location);
    }

    /** A well-formed person of at least this size, chunked so that no length gives it away. */
    static Fault oversize(int bytes) {
        String chunk = "x".repeat(8192);
        Flux<String> padding = Flux.just(chunk).repeat(bytes / chunk.length());
        Mono<String> start = Mono.just("{\"id\":\"7\",\"firstName\":\"Ada\",\"age\":36,\"lastName\":\"");
        return reply(new Reply(200, "application/json", Flux.concat(start, padding, Mono.just("\"}"))));
    }

    /** A TCP reset once the request has been read. */
    static Fault reset() {
        return (request, response, normal) -> abort(response);
    }

    /** Sends the headers and half of the body, then resets. */
    static Fault cutMidBody() {
        return (request, response, normal) -> normal.flatMap(reply -> {
            Mono<String> half = wholeBody(reply).map(body -> body.substring(0, body.length() / 2));
            // A reset discards what the peer has not read yet, so give it time to read.
            Mono<String> cut =
                    Mono.delay(Duration.ofMillis(100)).then(abort(response)).then(Mono.never());
            return reply.withBody(Flux.concat(half, cut)).send(response);
        });
    }

    /** Sends the body one character at a time. */
    static Fault drip(Duration gap) {
        return (request, response, normal) -> normal.flatMap(reply -> {
            Flux<String> characters = Flux.from(reply.body())
                    .concatMap(chunk -> Flux.fromStream(chunk.codePoints().mapToObj(Character::toString)));
            return reply.withBody(characters.delayElements(gap)).send(response);
        });
    }

    /** Applies this fault to the first calls, and answers normally afterwards. */
    default Fault first(int calls) {
        AtomicLong seen = new AtomicLong();
        return when(request -> seen.incrementAndGet() <= calls);
    }

    /** Applies this fault to matching calls, and answers the rest normally. */
    default Fault when(Predicate<HttpServerRequest> matches) {
        return (request, response, normal) -> (matches.test(request) ? this : NONE).apply(request, response, normal);
    }

    private static Mono<String> wholeBody(Reply reply) {
        return Flux.from(reply.body()).reduce("", String::concat);
    }

    private static Mono<Void> abort(HttpServerResponse response) {
        return Mono.create(sink -> response.withConnection(connection -> {
            connection.channel().config().setOption(ChannelOption.SO_LINGER, 0);
            connection.channel().close().addListener(closed -> sink.success());
        }));
    }
}
