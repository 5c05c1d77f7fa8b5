package ballast.internal.settings;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Sizes left unset come from Reactor's own flags, or else from the container's CPUs.
 *
 * @param loops Request loops. One per CPU, since more only hide blocking and cost CPU.
 * @param blockingThreads Threads behind boundedElastic(). 200, as many as a servlet container would give blocking code.
 * @param blockingQueue Tasks that may wait for those threads. 500 absorbs a burst, yet clears within a deadline.
 * @param cpuThreads Threads behind parallel(). One per CPU.
 * @param cpuQueue Tasks that may wait for those threads. 256 per thread: about a second of 4 ms tasks.
 * @param offloadBlockingRoutes Whether a route that is seen to block its loop runs on the blocking pool from then on.
 *     On, so that one mistake does not delay every other route.
 * @param stallWarning How long a loop may stall before its stack is logged. Above an ordinary GC pause.
 * @param stuckAfter How long a loop may make no progress before the probes fail. Survives a long stall, yet replaces a
 *     dead instance.
 */
public record ThreadSettings(
        @Nullable Integer loops,
        @Nullable Integer blockingThreads,
        @Nullable Integer blockingQueue,
        @Nullable Integer cpuThreads,
        @Nullable Integer cpuQueue,
        @DefaultValue("true") boolean offloadBlockingRoutes,
        @DefaultValue("500ms") Duration stallWarning,
        @DefaultValue("30s") Duration stuckAfter) {}
