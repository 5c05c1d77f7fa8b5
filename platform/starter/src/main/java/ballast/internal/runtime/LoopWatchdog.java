package ballast.internal.runtime;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import ballast.internal.settings.ThreadSettings;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;

/** Publishes each request loop's delay, logs the stack of one that stalls, and tells the probes when one is stuck. */
public final class LoopWatchdog implements SmartInitializingSingleton, AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(LoopWatchdog.class);

    // Often enough to see overload coming, and too seldom to cost CPU.
    private static final Duration TICK = Duration.ofMillis(50);
    // A loop that stalls again and again would otherwise fill the log with one stack.
    private static final Duration BETWEEN_STACKS = Duration.ofSeconds(5);

    /** Where a loop was when it was last found stalled, and for how long it had been. */
    public record Stall(String thread, Instant at, long millis, List<String> stack) {}

    private final ThreadSettings settings;
    private final List<LoopHeartbeat> pulses = new ArrayList<>();
    private final Map<LoopHeartbeat, Long> lastLogged = new HashMap<>();
    private final Counter stalls;
    private final LongSupplier nanoTime;
    private final ScheduledExecutorService ticker = Background.thread("watchdog");
    private volatile @Nullable Stall lastStall;

    public LoopWatchdog(RequestLoops loops, ThreadSettings settings, MeterRegistry registry) {
        this(loops, settings, registry, System::nanoTime);
    }

    LoopWatchdog(RequestLoops loops, ThreadSettings settings, MeterRegistry registry, LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
        this.settings = settings;
        stalls = registry.counter("ballast.loop.stalls");
        Timer delays = Timer.builder("ballast.loop.delay")
                .serviceLevelObjectives(LongStream.of(1, 5, 10, 25, 50, 100, 250, 1000, 5000)
                        .mapToObj(Duration::ofMillis)
                        .toArray(Duration[]::new))
                .register(registry);
        loops.group()
                .forEach(loop ->
                        pulses.add(new LoopHeartbeat(loop, nanoTime, nanos -> delays.record(nanos, NANOSECONDS))));
        // The timer only hears of a stall once it is over. This shows one that is going on.
        TimeGauge.builder(
                        "ballast.loop.blocked",
                        () -> longest(LoopHeartbeat::withoutProgress).toNanos(),
                        NANOSECONDS)
                .register(registry);
    }

    /** Not sooner, since the first measurement asks Spring for the tracer, and would wait for its start-up lock. */
    @Override
    public void afterSingletonsInstantiated() {
        ticker.scheduleWithFixedDelay(this::tick, 0, TICK.toNanos(), NANOSECONDS);
    }

    public boolean anyLoopStuck() {
        return longest(LoopHeartbeat::withoutProgress).compareTo(settings.stuckAfter()) >= 0;
    }

    public @Nullable Stall lastStall() {
        return lastStall;
    }

    @Override
    public void close() {
        ticker.shutdownNow();
    }

    void tick() {
        pulses.forEach(this::check);
    }

    private Duration longest(Function<LoopHeartbeat, Duration> measure) {
        return pulses.stream().map(measure).max(Duration::compareTo).orElseThrow();
    }

    private void check(LoopHeartbeat pulse) {
        pulse.ping();
        Duration delay = pulse.delay();
        Thread thread = pulse.thread();
        if (thread == null || delay.compareTo(settings.stallWarning()) < 0) {
            return;
        }
        long now = nanoTime.getAsLong();
        Long last = lastLogged.get(pulse);
        if (last == null || now - last >= BETWEEN_STACKS.toNanos()) {
            lastLogged.put(pulse, now);
            stalls.increment();
            Throwable where = new Throwable("Where " + thread.getName() + " is now");
            where.setStackTrace(thread.getStackTrace());
            List<String> stack =
                    Stream.of(where.getStackTrace()).map(Object::toString).toList();
            lastStall = new Stall(thread.getName(), Instant.now(), delay.toMillis(), stack);
            log.warn("Request loop {} has stalled for {} ms", thread.getName(), delay.toMillis(), where);
        }
    }
}
