package ballast.internal.lifecycle;

import ballast.internal.runtime.RequestLoops;
import ballast.internal.runtime.ThreadSizes;
import ballast.internal.settings.Settings;
import ballast.internal.settings.Tuning;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import reactor.netty.resources.LoopResources;

/** Tells a team that has just added the starter what its service now refuses, and the setting for each limit. */
public final class LimitsLog implements SmartInitializingSingleton {
    private static final Logger log = LoggerFactory.getLogger(LimitsLog.class);

    private final Settings settings;
    private final ThreadSizes threads;
    private final RequestLoops loops;

    LimitsLog(Settings settings, ThreadSizes threads, RequestLoops loops) {
        this.settings = settings;
        this.threads = threads;
        this.loops = loops;
    }

    @Override
    public void afterSingletonsInstantiated() {
        log.info(
                "{} CPUs, {} MB heap: {} request loops on {}; blocking pool of {} threads, {} waiting; CPU pool of {} threads, {} waiting",
                Runtime.getRuntime().availableProcessors(),
                Runtime.getRuntime().maxMemory() >> 20,
                loops.count(),
                LoopResources.hasNativeSupport() && LoopResources.DEFAULT_NATIVE ? "epoll" : "NIO",
                threads.blockingThreads(),
                threads.blockingQueue(),
                threads.cpuThreads(),
                threads.cpuQueue());
        log.info(
                "Limits: {}",
                Tuning.of(settings, threads).entrySet().stream()
                        .filter(setting -> setting.getKey().matches("ballast\\.(http|overload|json|lifecycle)\\..*"))
                        .map(Object::toString)
                        .collect(Collectors.joining(", ")));
    }
}
