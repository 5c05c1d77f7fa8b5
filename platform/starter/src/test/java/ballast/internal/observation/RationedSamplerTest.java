package ballast.internal.observation;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import io.opentelemetry.sdk.trace.samplers.SamplingDecision;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RationedSamplerTest {

    private static final String LUCKY = "0".repeat(31) + "1";
    private static final String UNLUCKY = "7".repeat(32);

    private long millis;
    private final Sampler sampler =
            new RationedSampler(Sampler.traceIdRatioBased(0.1), 2, () -> MILLISECONDS.toNanos(millis));

    @Test
    void theRationIsRenewedEachSecondAndCannotBeSavedUp() {
        assertThat(sampled(UNLUCKY)).isEqualTo(2);
        millis = 999;
        assertThat(sampled(UNLUCKY)).isZero();
        millis = 1000;
        assertThat(sampled(UNLUCKY)).isEqualTo(2);
        millis = 60_000;
        assertThat(sampled(UNLUCKY)).isEqualTo(2);
    }

    @Test
    void tracesSampledByChanceNeitherNeedNorUseTheRation() {
        assertThat(sampled(LUCKY)).isEqualTo(5);
        assertThat(sampled(UNLUCKY)).isEqualTo(2);
        assertThat(sampled(LUCKY)).isEqualTo(5);
    }

    /** Out of five. */
    private long sampled(String traceId) {
        return Stream.generate(() -> sampler.shouldSample(
                        Context.root(), traceId, "GET", SpanKind.SERVER, Attributes.empty(), List.of()))
                .limit(5)
                .filter(result -> result.getDecision() == SamplingDecision.RECORD_AND_SAMPLE)
                .count();
    }
}
