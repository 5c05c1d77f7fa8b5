package ballast.internal.observation;

import static java.util.Objects.requireNonNullElse;

import ballast.internal.core.Problem;
import ballast.internal.core.Traces;
import io.micrometer.core.instrument.observation.MeterObservationHandler;
import io.micrometer.observation.Observation;
import io.micrometer.tracing.handler.TracingObservationHandler.TracingContext;
import io.micrometer.tracing.otel.bridge.OtelSpan;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.ContextKey;
import io.opentelemetry.context.Scope;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.web.reactive.function.client.ClientRequestObservationContext;

/** One exchange's observation. Boot's tracing handler makes its span, and {@link Timing} records its timer. */
public final class ObservedExchange {

    private static final ContextKey<Observation> PARENT = ContextKey.named("ballast.observation");

    private final Observation observation;
    private final Observation.Context details;
    private final Consumer<RuntimeException> failures;
    private final HttpHeaders headersBefore;
    private final Span span;
    private final Context trace;
    private Consumer<Observation.Context> timer = _ -> {};

    ObservedExchange(
            Supplier<Observation> create,
            Observation.Context details,
            Context parent,
            Consumer<RuntimeException> failures) {
        this.details = details;
        this.failures = failures;
        headersBefore = headersOfCall();
        // First, since handlers are chosen as the observation is made.
        details.put(ObservedExchange.class, this);
        observation = create.get();
        boolean calling = details instanceof ClientRequestObservationContext;
        // The tracing handler reads a caller's headers itself, and takes a call's parent from the current span.
        try (Scope _ = Traces.enter(calling ? parent : Context.root())) {
            observation.parentObservation(parent.get(PARENT)).start();
        }
        TracingContext tracing = details.get(TracingContext.class);
        span = tracing != null && tracing.getSpan() instanceof OtelSpan own ? OtelSpan.toOtel(own) : Span.getInvalid();
        Context traced = Traces.under(parent, span);
        trace = observation.isNoop() ? traced : traced.with(PARENT, observation);
    }

    Context trace() {
        return trace;
    }

    /** Invalid if the exchange has no span of its own. */
    Span span() {
        return span;
    }

    Observation.Context details() {
        return details;
    }

    /** Opening the observation's scope replaces the thread's whole trace context, which must still hold the request. */
    Observation scopedTo(Context requestTrace) {
        TracingContext tracing = details.get(TracingContext.class);
        if (tracing != null && span.getSpanContext().isValid()) {
            tracing.setSpan(OtelSpan.fromOtel(span, requestTrace));
        }
        return observation;
    }

    /** The headers that handlers have added to the call. */
    void addHeadersTo(HttpHeaders outgoing) {
        headersOfCall().forEach((name, values) -> {
            if (!values.equals(headersBefore.get(name))) {
                outgoing.put(name, values);
            }
        });
    }

    private HttpHeaders headersOfCall() {
        return details instanceof ClientRequestObservationContext call && call.getCarrier() != null
                ? HttpHeaders.copyOf(call.getCarrier().build().headers())
                : HttpHeaders.EMPTY;
    }

    /** @param failed whether the fault is this side's. A caller's mistake does not mark the span. */
    void stop(@Nullable Problem problem, boolean failed, Consumer<Observation.Context> timer) {
        this.timer = timer;
        Throwable error = problem == null ? details.getError() : requireNonNullElse(problem.getCause(), problem);
        try {
            if (error != null && failed) {
                observation.error(error);
            } else if (error != null) {
                details.setError(error);
            }
            observation.stop();
        } catch (RuntimeException e) {
            failures.accept(e);
            recordOnce(details);
            span.end();
        }
    }

    private void recordOnce(Observation.Context context) {
        Consumer<Observation.Context> once = timer;
        timer = _ -> {};
        once.accept(context);
    }

    /** Boot gives an observation to the first meter handler that supports it, so its own records no second timer. */
    public static final class Timing implements MeterObservationHandler<Observation.Context> {

        @Override
        public boolean supportsContext(Observation.Context context) {
            return context.containsKey(ObservedExchange.class);
        }

        @Override
        public void onStop(Observation.Context context) {
            context.<ObservedExchange>getRequired(ObservedExchange.class).recordOnce(context);
        }
    }
}
