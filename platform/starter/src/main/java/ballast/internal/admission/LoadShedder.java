package ballast.internal.admission;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import ballast.internal.core.Pressure;
import ballast.internal.core.Priority;
import ballast.internal.core.Problem;
import ballast.internal.core.Problems;
import ballast.internal.core.RequestContext;
import ballast.internal.core.Traces;
import ballast.internal.limit.RouteLimiter;
import ballast.internal.runtime.RequestLoops;
import ballast.internal.settings.Settings;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.EventExecutor;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** A {@link RouteLimiter} for reactive code: before a route's handler, or before the calls that check tokens. */
public final class LoadShedder {
    /** Creates one shedder for each resource that can be overloaded independently. */
    public static final class Factory {
        private final Settings settings;
        private final RequestLoops loops;
        private final Refusals refusals;

        Factory(Settings settings, RequestLoops loops, Refusals refusals) {
            this.settings = settings;
            this.loops = loops;
            this.refusals = refusals;
        }

        /** @param refusal what a refused caller is told */
        public LoadShedder create(Priority priority, String refusal) {
            return new LoadShedder(this, priority, refusal);
        }
    }

    private final Factory shared;
    private final RouteLimiter limiter;
    private final Map<EventExecutor, RouteLimiter.Batcher> batchers = new HashMap<>();
    private final String refusal;

    private LoadShedder(Factory shared, Priority priority, String refusal) {
        this.shared = shared;
        this.refusal = refusal;
        limiter = new RouteLimiter(
                shared.settings.overload().queueTarget(),
                priority,
                // Waiting requests count as in flight, and must leave room for other routes'.
                Math.ceilDiv(shared.settings.http().maxInFlight(), 4) * 3,
                System::nanoTime,
                tick -> shared.loops.nearest().schedule(tick, RouteLimiter.TICK.toNanos(), NANOSECONDS));
        shared.loops.group().forEach(loop -> batchers.put(loop, limiter.newBatcher()));
    }

    /**
     * Runs one call under a permit.
     *
     * @param answer the exception type that counts as a normal result and not as a failure
     */
    public <T> Mono<T> call(Priority priority, String caller, Mono<T> call, Class<? extends Throwable> answer) {
        if (!shared.settings.overload().shedding()) {
            return call;
        }
        return Mono.defer(() -> {
            Ticket ticket = new Ticket(priority, caller, 0, Pressure.NONE);
            return ticket.enter(() -> call, Mono::error)
                    .doOnSuccess(_ -> ticket.leave(RouteLimiter.Result.SERVED, Long.MAX_VALUE))
                    .doOnError(error -> ticket.leave(
                            answer.isInstance(error) ? RouteLimiter.Result.SERVED : resultOf(error), Long.MAX_VALUE))
                    .doOnCancel(() -> ticket.leave(RouteLimiter.Result.ABANDONED, Long.MAX_VALUE));
        });
    }

    /** Runs a request's handler under a permit, which it holds until its answer begins. */
    <T> Mono<T> handle(RequestContext request, Supplier<Mono<T>> handler, Runnable onRefusal) {
        Ticket ticket = new Ticket(request.priority(), request.caller(), request.waitedNanos(), request.loopPressure());
        // The caller controls how long an upload or a stream takes, so that time is not a load signal.
        request.onAnswer(() -> {
            Problem problem = request.problem();
            ticket.leave(
                    problem == null ? RouteLimiter.Result.SERVED : resultOf(problem),
                    System.nanoTime() - request.handlingSince());
        });
        try {
            // Not as an error, which a catch-all @ExceptionHandler would turn into a 500.
            return ticket.enter(
                    handler,
                    refused -> Mono.fromRunnable(() -> {
                        request.failedWith(refused);
                        onRefusal.run();
                    }));
        } finally {
            // Registered last, since it runs immediately if the request has already ended.
            request.resources()
                    .add(() ->
                            ticket.leave(RouteLimiter.Result.ABANDONED, System.nanoTime() - request.handlingSince()));
        }
    }

    /** The refusal for a request that is not worth queueing, or else null. */
    public @Nullable Problem turnAway(Priority priority, String caller) {
        return limiter.turnsAway(priority, caller) ? shared.refusals.refuse(priority, caller, refusal) : null;
    }

    private static RouteLimiter.Result resultOf(Throwable error) {
        Problem problem = Problems.of(error);
        return switch (problem.reason()) {
            case DEADLINE, CALLER_DEADLINE, UPSTREAM_TIMEOUT -> RouteLimiter.Result.ABANDONED;
            case SLOW_CALLER -> RouteLimiter.Result.FAILED;
            default -> problem.status() < 500 ? RouteLimiter.Result.SERVED : RouteLimiter.Result.FAILED;
        };
    }

    private final class Ticket extends RouteLimiter.Ticket {
        private final Priority priority;
        private final String caller;
        private final long earlierWait;
        private final Pressure earlierPressure;
        private final EventLoop loop = shared.loops.nearest();
        private final RouteLimiter.Batcher batcher = requireNonNull(batchers.get(loop));
        private final Sinks.One<Optional<Problem>> verdict = Sinks.unsafe().one();
        private volatile boolean left;

        Ticket(Priority priority, String caller, long earlierWait, Pressure earlierPressure) {
            this.earlierPressure = earlierPressure;
            this.earlierWait = earlierWait;
            this.priority = priority;
            this.caller = caller;
        }

        <T> Mono<T> enter(Supplier<Mono<T>> work, Function<Problem, Mono<T>> ifRefused) {
            return batcher.enter(this)
                    ? work.get()
                    : Traces.carry(verdict.asMono())
                            .flatMap(refused -> refused.map(ifRefused).orElseGet(work));
        }

        void leave(RouteLimiter.Result result, long maxLatency) {
            if (!left) {
                left = true;
                batcher.leave(this, result, maxLatency);
            }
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
        public long earlierWait() {
            return earlierWait;
        }

        @Override
        public Pressure earlierPressure() {
            return earlierPressure;
        }

        /** As a task, so that the request runs on its own loop and outside the limiter's lock. */
        @Override
        protected void admit() {
            loop.execute(() -> verdict.tryEmitValue(Optional.empty()));
        }

        @Override
        public void refuse() {
            loop.execute(() -> verdict.tryEmitValue(Optional.of(shared.refusals.refuse(priority, caller, refusal))));
        }
    }
}
