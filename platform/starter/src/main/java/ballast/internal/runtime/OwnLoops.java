package ballast.internal.runtime;

import java.time.Duration;
import org.springframework.http.client.ReactorResourceFactory;
import reactor.netty.resources.LoopResources;

/** Gives one server loops that nothing else in the JVM shares. They outlive a pause of the application context. */
public final class OwnLoops extends ReactorResourceFactory {
    // A stuck loop never ends, and must not hold up the exit.
    private static final Duration MAX_SHUTDOWN = Duration.ofSeconds(2);

    private final LoopResources loops;

    public OwnLoops(LoopResources loops) {
        this.loops = loops;
        setUseGlobalResources(false);
        setLoopResources(loops);
    }

    @Override
    public void destroy() {
        super.destroy();
        loops.disposeLater(Duration.ZERO, MAX_SHUTDOWN).onErrorComplete().block();
    }
}
