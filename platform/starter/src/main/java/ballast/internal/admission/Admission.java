package ballast.internal.admission;

import static java.util.Objects.requireNonNullElseGet;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import ballast.internal.core.KnownCallers;
import ballast.internal.core.Priority;
import ballast.internal.core.Problem;
import ballast.internal.core.RequestContext;
import ballast.internal.core.Traces;
import ballast.internal.limit.LoopLimiter;
import ballast.internal.runtime.RequestLoops;
import ballast.internal.settings.Settings;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.util.concurrent.EventExecutor;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.http.HttpHeaders;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** Admits a request before any work is spent on it: when its loop has time, and within the cap on those in flight. */
public final class Admission {
    private static final String LOOP_IS_BEHIND = "This instance has more requests than it can serve.";

    private final int cap;
    private final InFlight inFlight;
    private final Map<Executor, Integer> loopNumbers = new HashMap<>();
    private final Map<Executor, LoopLimiter> limiters = new HashMap<>();
    private final FailureDelay failureDelay;
    private final Refusals refusals;
    private final KnownCallers callers;

    Admission(
            Settings settings,
            RequestLoops loops,
            FailureDelay failureDelay,
            Refusals refusals,
            ObjectProvider<KnownCallers> callers,
            MeterRegistry registry) {
        this.cap = settings.http().maxInFlight();
        this.failureDelay = failureDelay;
        this.refusals = refusals;
        this.callers = callers.getIfAvailable(() -> _ -> null);
        loops.group().forEach(loop -> loopNumbers.put(loop, loopNumbers.size()));
        inFlight = new InFlight(loopNumbers.size(), Math.ceilDiv(cap, 2));
        if (settings.overload().shedding()) {
            for (EventExecutor loop : loops.group()) {
                // With execute(), a task submitted by another task would run before the loop next polled its sockets.
                Executor afterSockets = task -> loop.schedule(task, 0, NANOSECONDS);
                limiters.put(
                        loop, new LoopLimiter(settings.overload().queueTarget(), cap, System::nanoTime, afterSockets));
            }
        }
        Gauge.builder("ballast.requests.active", inFlight::total).register(registry);
    }

    /** An admitted request holds a permit until it ends. */
    public Mono<Void> run(RequestContext request, HttpHeaders headers, EventExecutor loop, Supplier<Mono<Void>> rest) {
        // Outside an event loop, as in a test with no server, the loop's limiter does not apply.
        LoopLimiter limiter = loop.inEventLoop() ? limiters.get(loop) : null;
        if (limiter == null || limiter.hasTime()) {
            return withinCap(request, headers, loop, rest);
        }
        request.cameThrough(limiter.pressure(request.priority()));
        String caller = callerOf(request, headers);
        Problem refusal = turnAway(loop, request.priority(), caller);
        if (refusal != null) {
            return Mono.error(refusal);
        }
        Mono<Void> wait = Mono.create(sink -> {
            Waiting ticket = new Waiting(request.priority(), caller, sink);
            sink.onCancel(() -> limiter.abandon(ticket));
            limiter.enqueue(ticket);
        });
        return Traces.carry(wait).then(Mono.defer(() -> withinCap(request, headers, loop, rest)));
    }

    /** For an admitted request that has become a stream, which has a cap of its own. */
    public void stopCounting(RequestContext request) {
        int number = loopNumbers.getOrDefault(request.loop(), 0);
        inFlight.decrement(number);
        // Offsets the permit's own release.
        request.resources().add(() -> inFlight.increment(number));
    }

    /** Call it on that loop. */
    public boolean hasBacklog(EventExecutor loop) {
        LoopLimiter limiter = limiters.get(loop);
        return limiter != null && limiter.hasBacklog();
    }

    /** The refusal for a request that is not worth queueing on this loop, or else null. Call it on that loop. */
    public @Nullable Problem turnAway(EventExecutor loop, Priority priority, String caller) {
        LoopLimiter limiter = limiters.get(loop);
        return limiter != null && limiter.turnsAway(priority, caller)
                ? refusals.refuse(priority, caller, LOOP_IS_BEHIND)
                : null;
    }

    /** Null unless the request's token has been checked and is still cached. */
    public @Nullable String knownCaller(HttpHeaders headers) {
        return callers.callerOf(headers);
    }

    private Mono<Void> withinCap(
            RequestContext request, HttpHeaders headers, EventExecutor loop, Supplier<Mono<Void>> rest) {
        // A flood of one priority must leave room for the ones above it.
        long limit = switch (request.priority()) {
            case CRITICAL -> cap + Math.ceilDiv(cap, 4L);
            case NORMAL -> cap;
            case SHEDDABLE -> Math.ceilDiv(cap, 2);
        };
        int number = loopNumbers.getOrDefault(loop, 0);
        if (!inFlight.tryIncrement(number, limit)) {
            return Mono.error(refusals.refuse(
                    request.priority(), callerOf(request, headers), "Too many requests are in flight."));
        }
        request.resources().add(() -> {
            inFlight.decrement(number);
            // One loop's worth of samples is enough, and all loops write to the one estimate.
            if (ThreadLocalRandom.current().nextInt(loopNumbers.size()) == 0) {
                failureDelay.learnFrom(request);
            }
        });
        return rest.get();
    }

    private String callerOf(RequestContext request, HttpHeaders headers) {
        return requireNonNullElseGet(knownCaller(headers), request::caller);
    }

    private final class Waiting implements LoopLimiter.Ticket {
        private final Priority priority;
        private final String caller;
        private final MonoSink<Void> sink;

        Waiting(Priority priority, String caller, MonoSink<Void> sink) {
            this.priority = priority;
            this.caller = caller;
            this.sink = sink;
        }

        @Override
        public Priority priority() {
            return priority;
        }

        @Override
        public String caller() {
            return caller;
        }

        @Override
        public void admit() {
            sink.success();
        }

        @Override
        public void refuse() {
            sink.error(refusals.refuse(priority, caller, LOOP_IS_BEHIND));
        }
    }
}
