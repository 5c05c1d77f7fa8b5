package ballast.internal.core;

import com.google.errorprone.annotations.MustBeClosed;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.trace.IdGenerator;
import org.reactivestreams.Subscription;
import reactor.core.CorePublisher;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;
import reactor.core.scheduler.Scheduler;
import reactor.util.context.ContextView;

/**
 * Makes a request's trace current wherever Ballast hands a signal to the team's code. Restoring it at these few
 * places costs far less than Reactor's automatic propagation, which does so in many operators. A request
 * that may block is taken off its event loop at the same places.
 */
public final class Traces {

    private Traces() {}

    public static Context of(ContextView context) {
        RequestContext request = RequestContext.of(context);
        return request != null ? request.trace() : Context.current();
    }

    /** With tracing off, or left out by a predicate, a request has no span. Its errors and log lines still need an id. */
    public static Context under(Context parent, Span span) {
        if (span.getSpanContext().isValid()) {
            return parent.with(span);
        }
        if (Span.fromContext(parent).getSpanContext().isValid()) {
            return parent;
        }
        IdGenerator ids = IdGenerator.random();
        return parent.with(Span.wrap(SpanContext.create(
                ids.generateTraceId(), ids.generateSpanId(), TraceFlags.getDefault(), TraceState.getDefault())));
    }

    @MustBeClosed
    public static Scope enter(Context trace) {
        // Each change of context also rewrites the logging MDC.
        return Context.current().equals(trace) ? Scope.noop() : LoopWork.enter(trace);
    }

    public static <T> Mono<T> carry(Mono<T> source) {
        return new Mono<>() {
            @Override
            public void subscribe(CoreSubscriber<? super T> actual) {
                Carrier<T> carrier = new Carrier<>(actual);
                Scheduler pool = SharedCalls.schedulerOf(carrier.context);
                carrier.subscribeTo(pool == null ? source : source.publishOn(pool));
            }
        };
    }

    public static <T> Flux<T> carry(Flux<T> source) {
        return new Flux<>() {
            @Override
            public void subscribe(CoreSubscriber<? super T> actual) {
                Carrier<T> carrier = new Carrier<>(actual);
                Scheduler pool = SharedCalls.schedulerOf(carrier.context);
                // Demand can run the application's code too. With a prefetch of one, a stalled reader holds no more.
                carrier.subscribeTo(
                        pool == null ? source : source.subscribeOn(pool).publishOn(pool, 1));
            }
        };
    }

    private static final class Carrier<T> implements CoreSubscriber<T>, Subscription {

        private final CoreSubscriber<? super T> actual;
        // Kept, since asking for it walks the chain of operators.
        private final reactor.util.context.Context context;
        private final Context trace;
        private Subscription source = Operators.emptySubscription();

        Carrier(CoreSubscriber<? super T> actual) {
            this.actual = actual;
            this.context = actual.currentContext();
            this.trace = of(context);
        }

        void subscribeTo(CorePublisher<T> publisher) {
            try (Scope ignored = enter(trace)) {
                publisher.subscribe(this);
            }
        }

        @Override
        public reactor.util.context.Context currentContext() {
            return context;
        }

        @Override
        public void onSubscribe(Subscription subscription) {
            source = subscription;
            actual.onSubscribe(this);
        }

        @Override
        public void onNext(T value) {
            try (Scope ignored = enter(trace)) {
                actual.onNext(value);
            }
        }

        @Override
        public void onError(Throwable error) {
            try (Scope ignored = enter(trace)) {
                actual.onError(error);
            }
        }

        @Override
        public void onComplete() {
            try (Scope ignored = enter(trace)) {
                actual.onComplete();
            }
        }

        /** Demand can release values that waited in a queue upstream. */
        @Override
        public void request(long count) {
            try (Scope ignored = enter(trace)) {
                source.request(count);
            }
        }

        @Override
        public void cancel() {
            try (Scope ignored = enter(trace)) {
                source.cancel();
            }
        }
    }
}
