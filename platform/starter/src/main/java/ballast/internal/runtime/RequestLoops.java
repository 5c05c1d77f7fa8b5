package ballast.internal.runtime;

import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import java.util.stream.StreamSupport;
import reactor.netty.resources.LoopResources;

/** The event loops that serve requests. Upstream and Redis connections share them, which saves a hop per call. */
public final class RequestLoops {

    private final LoopResources resources;

    public RequestLoops(LoopResources resources) {
        this.resources = resources;
    }

    public int count() {
        return (int) StreamSupport.stream(group().spliterator(), false).count();
    }

    public LoopResources resources() {
        return resources;
    }

    public EventLoopGroup group() {
        return resources.onServer(LoopResources.DEFAULT_NATIVE);
    }

    /** The calling thread's own loop, or any loop if it has none. */
    public EventLoop nearest() {
        return resources.onClient(LoopResources.DEFAULT_NATIVE).next();
    }
}
