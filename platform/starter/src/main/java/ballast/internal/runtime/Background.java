package ballast.internal.runtime;

import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Threads for housekeeping, which may block and which no load on the loops or pools can delay. */
public final class Background {

    private Background() {}

    public static ScheduledExecutorService thread(String name) {
        CustomizableThreadFactory threads = new CustomizableThreadFactory(name + "-");
        threads.setDaemon(true);
        return Executors.newSingleThreadScheduledExecutor(threads);
    }
}
