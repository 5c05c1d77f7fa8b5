package ballast.internal.settings;

import java.time.Duration;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Starting and stopping. Zero turns a step off.
 *
 * @param warmUp The most time spent warming up before readiness. Enough for a slow machine. A fast one ends sooner.
 * @param drain Serving on after SIGTERM, with readiness at 503. Two failed checks 5 s apart, with margin.
 * @param finish Then, the wait for requests in flight. Both together fit in an ECS stopTimeout of 45 s.
 */
public record LifecycleSettings(
        @DefaultValue("30s") @MayBeZero Duration warmUp,
        @DefaultValue("15s") @MayBeZero Duration drain,
        @DefaultValue("20s") @MayBeZero Duration finish) {}
