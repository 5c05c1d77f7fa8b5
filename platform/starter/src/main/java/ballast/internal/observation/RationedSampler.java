package ballast.internal.observation;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.trace.data.LinkData;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import io.opentelemetry.sdk.trace.samplers.SamplingDecision;
import io.opentelemetry.sdk.trace.samplers.SamplingResult;
import java.util.List;
import java.util.function.LongSupplier;

/** Honours a caller's sampled flag a limited number of times a second. Other requests are sampled by probability. */
public final class RationedSampler implements Sampler {

    private final Sampler byChance;
    private final int perSecond;
    private final LongSupplier nanoTime;

    private long second;
    private int granted;

    public RationedSampler(Sampler byChance, int perSecond, LongSupplier nanoTime) {
        this.byChance = byChance;
        this.perSecond = perSecond;
        this.nanoTime = nanoTime;
    }

    @Override
    public SamplingResult shouldSample(
            Context parent, String traceId, String name, SpanKind kind, Attributes attributes, List<LinkData> links) {
        SamplingResult result = byChance.shouldSample(parent, traceId, name, kind, attributes, links);
        return result.getDecision() == SamplingDecision.DROP && grant() ? SamplingResult.recordAndSample() : result;
    }

    @Override
    public String getDescription() {
        return "Rationed{" + perSecond + "/s, " + byChance.getDescription() + "}";
    }

    private synchronized boolean grant() {
        long now = NANOSECONDS.toSeconds(nanoTime.getAsLong());
        if (now != second) {
            second = now;
            granted = 0;
        }
        return granted++ < perSecond;
    }
}
