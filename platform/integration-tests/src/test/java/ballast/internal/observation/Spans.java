package ballast.internal.observation;

import static org.awaitility.Awaitility.await;

import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.trace.IdGenerator;
import io.opentelemetry.sdk.trace.ReadWriteSpan;
import io.opentelemetry.sdk.trace.ReadableSpan;
import io.opentelemetry.sdk.trace.SpanProcessor;
import io.opentelemetry.sdk.trace.data.SpanData;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;

/** Collects the spans that have ended. */
final class Spans implements SpanProcessor {

    /** A sampled trace that a caller has begun. */
    record Trace(String id) {
        Trace() {
            this(IdGenerator.random().generateTraceId());
        }

        String header() {
            return "traceparent: 00-" + id + "-00f067aa0ba902b7-01";
        }
    }

    private final Queue<SpanData> ended = new ConcurrentLinkedQueue<>();

    List<SpanData> of(Trace trace) {
        return ended.stream()
                .filter(span -> span.getTraceId().equals(trace.id()))
                .toList();
    }

    /** Waits for the span, since a server's ends after its reply has gone. */
    SpanData named(Trace trace, String name) {
        return await().until(
                        () -> of(trace).stream()
                                .filter(span -> span.getName().equals(name))
                                .toList(),
                        found -> found.size() == 1)
                .getFirst();
    }

    static Map<String, Object> attributes(SpanData span) {
        return span.getAttributes().asMap().entrySet().stream()
                .collect(Collectors.toMap(entry -> entry.getKey().getKey(), Map.Entry::getValue));
    }

    @Override
    public void onEnd(ReadableSpan span) {
        ended.add(span.toSpanData());
    }

    @Override
    public void onStart(Context parent, ReadWriteSpan span) {}

    @Override
    public boolean isStartRequired() {
        return false;
    }

    @Override
    public boolean isEndRequired() {
        return true;
    }
}
