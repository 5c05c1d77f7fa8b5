package ballast.internal.runtime;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import ballast.internal.core.RequestContext;
import ballast.internal.settings.ThreadSettings;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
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

/**
 * Publishes each request loop's delay, logs the stack of one that stalls, finds the routes that block it, and tells the
 * probes when one is stuck.
 */
public final class LoopWatchdog implements SmartInitializingSingleton, AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(LoopWatchdog.class);

    // Often enough to see overload coming, and too seldom to cost CPU.
    private static final Duration TICK = Duration.ofMillis(50);
    // A loop that stalls again and again would otherwise fill the log with one stack.
    private static final Duration BETWEEN_STACKS = Duration.ofSeconds(5);

    /** Where a loop was when it was last found stalled, and for how long it had been. */
    public record Stall(String thread, Instant at, long millis, List<String> stack) {}

    private final ThreadSettings settings;
    private final List<LoopHeartbeat> heartbeats = new ArrayList<>();
    private final Map<LoopHeartbeat, Long> lastLogged = new HashMap<>();
    private final Map<LoopHeartbeat, BlockingDetector> detectors = new HashMap<>();
    private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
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
                        heartbeats.add(new LoopHeartbeat(loop, nanoTime, nanos -> delays.record(nanos, NANOSECONDS))));
        // The timer records a stall only once it is over. This gauge shows one in progress.
        TimeGauge.builder(
                        "ballast.loop.blocked",
                        () -> longest(LoopHeartbeat::withoutProgress).toNanos(),
                        NANOSECONDS)
                .register(registry);
    }

    /**
     * Not started earlier, since the first measurement asks Spring for the tracer, and would block on its start-up
     * lock.
     */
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
        heartbeats.forEach(this::check);
    }

    private Duration longest(Function<LoopHeartbeat, Duration> measure) {
        return heartbeats.stream().map(measure).max(Duration::compareTo).orElseThrow();
    }

    private void check(LoopHeartbeat heartbeat) {
        heartbeat.ping();
        Duration delay = heartbeat.delay();
        Thread thread = heartbeat.thread();
        if (thread != null && settings.offloadBlockingRoutes()) {
            lookForBlocking(heartbeat, thread);
        }
        if (thread == null || delay.compareTo(settings.stallWarning()) < 0) {
            return;
        }
        long now = nanoTime.getAsLong();
        Long last = lastLogged.get(heartbeat);
        if (last == null || now - last >= BETWEEN_STACKS.toNanos()) {
            lastLogged.put(heartbeat, now);
            stalls.increment();
            Throwable where = new Throwable("Where " + thread.getName() + " is now");
            where.setStackTrace(thread.getStackTrace());
            List<String> stack =
                    Stream.of(where.getStackTrace()).map(Object::toString).toList();
            lastStall = new Stall(thread.getName(), Instant.now(), delay.toMillis(), stack);
            log.warn("Request loop {} has stalled for {} ms", thread.getName(), delay.toMillis(), where);
        }
    }

    private void lookForBlocking(LoopHeartbeat heartbeat, Thread thread) {
        RequestContext request = heartbeat.request();
        if (request == null || !(request.route() instanceof BlockingRoute route) || route.isMoved()) {
            detectors.remove(heartbeat);
            return;
        }
        Thread.State state = thread.getState();
        Object task = List.of(request, heartbeat.pingedAt());
        BlockingDetector detector = detectors.computeIfAbsent(heartbeat, _ -> new BlockingDetector());
        long cpuNanos = threads.getThreadCpuTime(thread.threadId());
        // A stack costs too much to take of each healthy request. Waiting on a socket counts as running, but makes the
        // loop late.
        if (state == Thread.State.RUNNABLE && heartbeat.delay().compareTo(TICK.dividedBy(2)) < 0) {
            return;
        }
        StackTraceElement[] stack = thread.getStackTrace();
        if (state != thread.getState() || !request.equals(heartbeat.request())) {
            // The loop has moved on.
            return;
        }
        BlockingDetector.Evidence evidence =
                detector.sample(task, BlockingDetector.Activity.of(state, stack), cpuNanos);
        if (evidence != BlockingDetector.Evidence.NONE) {
            route.suspect(request, evidence, stack, nanoTime.getAsLong());
        }
    }
}
