package ballast.internal.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import io.opentelemetry.api.trace.Tracer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WarmUpOverloadTest {

    @Test
    void itsTracerRecordsSomeSpansAndNotOthers() {
        Tracer tracer = WarmUpOverload.tracer();

        assertThat(Stream.generate(() -> tracer.spanBuilder("GET").startSpan().isRecording())
                        .limit(1000))
                .contains(true, false);
    }
}
