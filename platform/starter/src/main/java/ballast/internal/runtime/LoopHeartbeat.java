package ballast.internal.runtime;

import ballast.internal.core.LoopWork;
import ballast.internal.core.RequestContext;
import io.netty.util.concurrent.FastThreadLocal;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Measures one event loop's scheduling delay, by timing a no-op task (a ping) through its queue. */
public final class LoopHeartbeat {

    private static final FastThreadLocal<LoopHeartbeat> CURRENT = new FastThreadLocal<>();

    private final Executor loop;
    private final LongSupplier nanoTime;
    private final LongConsumer onDelay;

    private final LoopWork work = new LoopWork();

    private volatile @Nullable Thread thread;
    private volatile boolean waiting;
    private volatile long pingedAt;
    private volatile long progressAt;

    LoopHeartbeat(Executor loop, LongSupplier nanoTime, LongConsumer onDelay) {
        this.loop = loop;
        this.nanoTime = nanoTime;
        this.onDelay = onDelay;
    }

    /** Shows that the calling loop is working through a backlog, even though the ping is still queued. */
    public static void progress() {
        LoopHeartbeat heartbeat = CURRENT.getIfExists();
        if (heartbeat != null && heartbeat.waiting) {
            heartbeat.progressAt = heartbeat.nanoTime.getAsLong();
        }
    }

    void ping() {
        if (!waiting) {
            long now = nanoTime.getAsLong();
            pingedAt = now;
            progressAt = now;
            waiting = true;
            loop.execute(this::answer);
        }
    }

    /** How long the current ping has waited. */
    Duration delay() {
        return since(pingedAt);
    }

    Duration withoutProgress() {
        return since(progressAt);
    }

    @Nullable
    Thread thread() {
        return thread;
    }

    @Nullable
    RequestContext request() {
        return work.request();
    }

    /** Changes only after the loop has got round to its queue. */
    long pingedAt() {
        return pingedAt;
    }

    private Duration since(long start) {
        return waiting ? Duration.ofNanos(nanoTime.getAsLong() - start) : Duration.ZERO;
    }

    private void answer() {
        thread = Thread.currentThread();
        CURRENT.set(this);
        work.attach();
        onDelay.accept(nanoTime.getAsLong() - pingedAt);
        waiting = false;
    }
}
