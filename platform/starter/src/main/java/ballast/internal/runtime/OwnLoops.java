package ballast.internal.runtime;

import java.time.Duration;
import org.springframework.http.client.ReactorResourceFactory;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.netty.resources.ConnectionProvider;
import reactor.netty.resources.LoopResources;

/** Gives one server loops that nothing else in the JVM shares. They outlive a pause of the application context. */
public final class OwnLoops extends ReactorResourceFactory {
    // A stuck loop never ends, and must not hold up the exit.
    private static final Duration MAX_SHUTDOWN = Duration.ofSeconds(2);

    private final LoopResources loops;
    private Disposable connections = Disposables.disposed();

    public OwnLoops(LoopResources loops) {
        this.loops = loops;
        setUseGlobalResources(false);
        setLoopResources(loops);
    }

    /** @param connections for the clients that share the loops */
    public OwnLoops(LoopResources loops, ConnectionProvider connections) {
        this(loops);
        this.connections = connections;
        setConnectionProvider(connections);
    }

    @Override
    public void destroy() {
        super.destroy();
        connections.dispose();
        loops.disposeLater(Duration.ZERO, MAX_SHUTDOWN).onErrorComplete().block();
    }
}
