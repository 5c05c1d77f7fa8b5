package ballast.internal.runtime;

import static java.util.Objects.requireNonNullElse;

import ballast.internal.settings.BadSetting;
import ballast.internal.settings.ThreadSettings;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.PropertyResolver;

/** The effective sizes: Ballast's setting, or else Reactor's flag, or else a default from the container's CPUs. */
public record ThreadSizes(int loops, int blockingThreads, int blockingQueue, int cpuThreads, int cpuQueue) {

    private static final String SCHEDULERS = "reactor.schedulers.";

    public static ThreadSizes of(ThreadSettings settings, PropertyResolver flags, int cpus) {
        int loops = pick("loops", settings.loops(), flags, "reactor.netty.ioWorkerCount", 1, cpus);
        int blocking = pick(
                "blocking-threads",
                settings.blockingThreads(),
                flags,
                SCHEDULERS + "defaultBoundedElasticSize",
                1,
                200);
        // Reactor's flag counts per thread.
        int blockingQueue = pick(
                "blocking-queue",
                settings.blockingQueue(),
                flags,
                SCHEDULERS + "defaultBoundedElasticQueueSize",
                blocking,
                500);
        int cpu = pick("cpu-threads", settings.cpuThreads(), flags, SCHEDULERS + "defaultPoolSize", 1, cpus);
        return new ThreadSizes(loops, blocking, blockingQueue, cpu, requireNonNullElse(settings.cpuQueue(), 256 * cpu));
    }

    private static int pick(
            String name, @Nullable Integer setting, PropertyResolver flags, String flag, int flagScale, int fallback) {
        String flagged = flags.getProperty(flag);
        if (flagged == null) {
            return requireNonNullElse(setting, fallback);
        }
        if (!flagged.strip().matches("[1-9]\\d{0,8}")) {
            throw new BadSetting(flag + " must be a number above zero.");
        }
        int value = (int) Math.min(Integer.MAX_VALUE, Long.parseLong(flagged.strip()) * flagScale);
        if (setting != null && setting != value) {
            throw new BadSetting("ballast.threads.%s is %d, but %s makes it %d. Set only one."
                    .formatted(name, setting, flag, value));
        }
        return value;
    }
}
