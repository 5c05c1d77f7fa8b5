package ballast.internal.client;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import ballast.UpstreamException;
import ballast.internal.core.Cause;
import ballast.internal.core.PendingWrites;
import ballast.internal.core.Problem;
import ballast.internal.core.RelayedBody;
import ballast.internal.core.RetryAfter;
import ballast.internal.core.Traces;
import ballast.internal.core.UploadTime;
import ballast.internal.observation.HttpTelemetry;
import ballast.internal.runtime.LoopTimer;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import java.net.URI;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.reactive.ClientHttpConnector;
import org.springframework.http.client.reactive.ClientHttpRequest;
import org.springframework.http.client.reactive.ClientHttpResponse;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.netty.Connection;
import reactor.netty.channel.AbortedException;
import reactor.util.context.ContextView;

/**
 * One call with its retries, from the bulkhead to the last byte of its body. Its state is confined to one event loop,
 * which its connection shares. Every exit path goes through {@link #end}, which releases the connection and the
 * permits.
 */
final class UpstreamCall {
    private final Upstream upstream;
    private final HttpMethod method;
    private final URI uri;
    private final String uriTag;
    private final OutgoingBody body;
    private final MonoSink<ClientHttpResponse> caller;
    private final UpstreamRequest details;
    private final CallDeadline deadline;
    private final CallPermit permit;
    private final HttpTelemetry.Measurement measurement;
    private final @Nullable PendingWrites writes;
    private final EventLoop loop;
    private final LoopTimer timer;
    private final UploadTime upload = new UploadTime();

    private Phase phase = Phase.CONNECTING;
    private int retries;
    // Since the call began. Streaming a reply down is no wait for the upstream.
    private long streamingSince = Long.MAX_VALUE;
    private @Nullable Outcome earlierAttempts;
    // The only state that other threads read.
    private volatile boolean mayHaveBeenApplied;
    private Disposable attempt = Disposables.disposed();
    private @Nullable Channel channel;
    private @Nullable UpstreamResponse response;

    UpstreamCall(
            Upstream upstream,
            HttpMethod method,
            URI uri,
            Function<? super ClientHttpRequest, Mono<Void>> write,
            MonoSink<ClientHttpResponse> caller) {
        this.upstream = upstream;
        this.method = method;
        this.uri = uri;
        body = new OutgoingBody(write, upstream.settings().retryIdempotentWrites() && !upstream.isSafe(method));
        this.caller = caller;
        ContextView context = caller.contextView();
        details = UpstreamRequest.of(context);
        uriTag = upstream.origin().uriTags().of(details.uriTemplate());
        deadline = new CallDeadline(upstream.timeout(), context);
        permit = new CallPermit(upstream, method, uri, uriTag, write, context);
        measurement = upstream.telemetry()
                .startCalling(upstream.origin().tag(), method, uri, details.request(), Traces.of(context));
        writes = PendingWrites.of(context);
        loop = upstream.loops().forCall(context);
        timer = new LoopTimer(loop, this::timerFired);
    }

    void start() {
        if (writes != null) {
            writes.callStarted();
        }
        caller.onCancel(this::cancel);
        onLoop(this::admit);
    }

    /** Runs an event from any thread on the call's loop. Events are dropped once the call is done. */
    void onLoop(Runnable event) {
        onLoop(event, () -> {});
    }

    void onLoop(Runnable event, Runnable ifDone) {
        if (loop.inEventLoop()) {
            (phase == Phase.DONE ? ifDone : event).run();
        } else {
            loop.execute(() -> onLoop(event, ifDone));
        }
    }

    private void admit() {
        Problem refusal = permit.tryAcquire();
        if (refusal == null) {
            timer.setIn(upstream.timeout());
            connect();
        } else {
            end(new Ending.Aborted(refusal));
        }
    }

    private void connect() {
        attempt.dispose();
        Disposable.Swap current = Disposables.swap();
        attempt = current;
        ClientHttpConnector connector =
                requireNonNull(upstream.transport().connectors().get(loop));
        current.update(Mono.defer(() -> connector.connect(method, uri, this::send))
                .subscribe(
                        this::received,
                        error -> onLoop(() -> failed(error)),
                        null,
                        reactor.util.context.Context.of(caller.contextView())));
    }

    private Mono<Void> send(ClientHttpRequest request) {
        if (phase == Phase.DONE) {
            return Mono.error(AbortedException.beforeSend());
        }
        Channel connected = request.<Connection>getNativeRequest().channel();
        enter(Phase.SENDING);
        channel = connected;
        ReplyMatcher.install(connected);
        Http2Connection.install(connected);
        measurement.propagateTo(request.getHeaders());
        deadline.describeIn(request.getHeaders());
        return Mono.defer(() -> body.writeTo(request))
                .contextWrite(RelayedBody::mark)
                .doOnSuccess(_ -> onLoop(this::sent))
                // If the connection is still open, the error came from this service's own headers or body.
                .onErrorResume(_ -> connected.isActive(), error -> {
                    onLoop(() -> end(new Ending.RequestFailed(error)));
                    return Mono.never();
                });
    }

    private void sent() {
        if (phase == Phase.SENDING) {
            enter(Phase.AWAITING_HEADERS);
            if (body.isStreamed()) {
                timer.setIn(upstream.timeout());
            }
        }
    }

    private void enter(Phase next) {
        upload.setUnderWay(next == Phase.SENDING, deadline.elapsedNanos());
        phase = next;
    }

    private void failed(Throwable error) {
        // Reactor Netty's pool exceptions are shaded, so they are known by name.
        if (error.getClass().getSimpleName().startsWith("PoolAcquire")) {
            abort(Cause.BULKHEAD_FULL, "has no free connection");
        } else if (phase == Phase.CONNECTING && error instanceof IllegalArgumentException) {
            end(new Ending.RequestFailed(error));
        } else if (!retryAfter(outcome(new Ending.ConnectionFailed(error)))) {
            end(new Ending.ConnectionFailed(error));
        }
    }

    private void received(ClientHttpResponse received) {
        UpstreamResponse reply =
                new UpstreamResponse(received, upstream, details, upstream.isSafe(method), caller.contextView(), this);
        if (phase == Phase.DONE) {
            reply.close(null);
            return;
        }
        enter(Phase.READING);
        response = reply;
        if (body.isStreamed() || deadline.elapsedNanos() > upstream.timeout().toNanos()) {
            // The wait so far was limited by silence. The reply gets the time-out.
            timer.setIn(upstream.timeout());
        }
        int status = meaningOfStatus();
        Outcome ifCompleted = outcome(new Ending.Completed());
        mayHaveBeenApplied = !upstream.isSafe(method) && ifCompleted.mayHaveBeenApplied();
        if (status == 504 && deadline.wasTooShort()) {
            end(new Ending.DeadlineTooShort());
        } else if (status / 100 == 3 && status != 304) {
            // WebClient would decode a redirect's body as the answer. Following it would send credentials elsewhere.
            end(new Ending.Completed());
        } else if (!retryAfter(ifCompleted)) {
            reply.deliverTo(caller);
        }
    }

    private boolean retryAfter(Outcome outcome) {
        Duration backoff = outcome.retryable() && deadline.leavesTimeToRetry()
                ? upstream.policy().backoff(retries)
                : null;
        if (backoff == null) {
            return false;
        }
        earlierAttempts = outcome;
        if (response != null) {
            // Drains the body during the backoff. The next attempt cancels the drain if it has not finished.
            attempt = response.drain(() -> {});
            response = null;
        }
        retries++;
        enter(Phase.CONNECTING);
        loop.schedule(() -> onLoop(this::connect), backoff.toNanos(), NANOSECONDS);
        return true;
    }

    /** May be called from any thread. The reason is read immediately, before the request's context is gone. */
    void cancel() {
        onLoop(deadline.routeRanOut() ? this::outOfTime : () -> abort(Cause.CANCELLED, "call was cancelled"));
    }

    /** Records a stream's outcome from its status, so that it does not hold a half-open breaker's permit for hours. */
    void streaming() {
        permit.record(outcome(new Ending.Completed()), deadline.elapsedNanos());
        becomeStream();
    }

    void becomeStream() {
        if (phase != Phase.DONE) {
            permit.becomeStream();
            if (response != null) {
                streamingSince = Math.min(streamingSince, deadline.elapsedNanos());
            }
        }
    }

    /** What the application sees of a problem. A mistake of its own, or a proper answer, is no upstream's failure. */
    RuntimeException failure(Problem problem) {
        return problem.status() < 500 || problem.reason() == Cause.INTERNAL
                ? problem
                : new UpstreamException(
                        upstream.origin().name(),
                        problem.reason().code(),
                        mayHaveBeenApplied,
                        method,
                        uri,
                        details.headers(),
                        problem);
    }

    private void timerFired() {
        Duration quiet = quietFor();
        Duration silence = upstream.streamSilence();
        UpstreamResponse reply = response;
        // An upstream has not answered until its first event comes.
        boolean answered = reply != null && (reply.hasBytes() || !reply.isEventStream());
        if (quiet == null) {
            outOfTime();
        } else if (quiet.compareTo(silence) < 0) {
            becomeStream();
            if (answered && requireNonNull(reply).isStreaming()) {
                reply.startStreaming();
            }
            timer.setIn(silence.minus(quiet));
        } else if (answered) {
            abort(Cause.STREAM_SILENT, "stream made no progress for " + silence.toMillis() + " ms");
        } else {
            outOfTime(silence);
        }
    }

    /** How long a stream, in either direction, has made no progress. Null if the time-out applies instead. */
    private @Nullable Duration quietFor() {
        if (response != null) {
            return response.isStreaming() || response.isEventStream() ? response.quietFor() : null;
        }
        boolean streaming = switch (phase) {
            case SENDING -> body.isStreamed();
            case AWAITING_HEADERS -> body.isLarge() || deadline.awaitsEvents(details.headers());
            default -> false;
        };
        return streaming ? body.quietFor() : null;
    }

    private void outOfTime() {
        outOfTime(deadline.allowed());
    }

    /** Counts as an upstream time-out only if the call was waiting for the upstream, and not for this service. */
    private void outOfTime(Duration limit) {
        if (phase == Phase.SENDING && requireNonNull(channel).isWritable()) {
            abort(deadline.causeOfSlowSend(), "could not be sent the whole request in time");
        } else if (response != null && response.waitsForReader()) {
            abort(Cause.DEADLINE, "sent a reply that was not read in time");
        } else if (response != null && response.isComplete()) {
            end(new Ending.Completed());
        } else {
            end(new Ending.TimedOut(limit));
        }
    }

    private void abort(Cause cause, String what) {
        end(new Ending.Aborted(upstream.problem(cause, what)));
    }

    void end(Ending ending) {
        if (phase == Phase.DONE) {
            return;
        }
        Outcome outcome = outcome(ending);
        enter(Phase.DONE);
        mayHaveBeenApplied = outcome.mayHaveBeenApplied();
        if (channel != null && !(ending instanceof Ending.Completed)) {
            Http2Connection.closeIfDead(channel);
        }
        timer.dispose();
        attempt.dispose();
        long took = deadline.elapsedNanos();
        permit.record(outcome, took);
        permit.release();
        measurement.answeredBy(response);
        measurement.finish(uriTag, status(), outcome.problem());
        long waited = Math.min(took, streamingSince) - (body.isStreamed() ? upload.until(took) : 0);
        upstream.telemetry().countIfSlowTransfer(upstream.origin().tag(), took, waited);
        if (writes != null) {
            writes.callEnded(outcome.problem() != null, outcome.mayStillBeApplied());
        }
        // Last, since the caller's code runs from here, and may call again.
        if (response != null) {
            response.close(ending.describe(upstream.name()));
        }
        if (response == null || !response.wasDelivered()) {
            caller.error(failure(requireNonNull(outcome.problem())));
        }
    }

    private Outcome outcome(Ending ending) {
        Duration wait = response != null && status() >= 400 ? RetryAfter.in(response.getHeaders()) : null;
        Outcome.Safety safety = upstream.isSafe(method)
                ? Outcome.Safety.READ
                : body.mayBeRepeated(details.headers()) ? Outcome.Safety.IDEMPOTENT_WRITE : Outcome.Safety.WRITE;
        return Outcome.of(upstream.name(), safety, phase, meaningOfStatus(), wait, ending)
                .after(earlierAttempts);
    }

    private int meaningOfStatus() {
        int status = status();
        // A redirect that a plain client has not followed is for the application to read.
        return details.isDeclinedWith(status) ? 422 : status / 100 == 3 && upstream.isPlain() ? 200 : status;
    }

    private int status() {
        return response == null
                ? HttpTelemetry.NO_STATUS
                : response.getStatusCode().value();
    }
}
