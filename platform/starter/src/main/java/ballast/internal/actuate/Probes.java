package ballast.internal.actuate;

import ballast.internal.runtime.LoopWatchdog;
import io.netty.channel.Channel;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.LivenessState;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.reactor.netty.NettyReactiveWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import reactor.core.publisher.Mono;

/** What the probes say. It asks nothing of Redis, the upstreams or the load, since replacing instances cures none. */
public final class Probes implements WebServerFactoryCustomizer<NettyReactiveWebServerFactory> {

    private final ApplicationAvailability availability;
    private final LoopWatchdog watchdog;
    private volatile @Nullable Channel listener;

    Probes(ApplicationAvailability availability, LoopWatchdog watchdog) {
        this.availability = availability;
        this.watchdog = watchdog;
    }

    @Override
    public void customize(NettyReactiveWebServerFactory api) {
        api.addServerCustomizers(server -> server.doOnBound(bound -> listener = bound.channel()));
    }

    public Mono<Health> liveness() {
        return Mono.fromSupplier(
                () -> Health.status(isLive() ? Status.UP : Status.DOWN).build());
    }

    public Mono<Health> readiness() {
        return Mono.fromSupplier(
                () -> Health.status(isReady() ? Status.UP : isLive() ? Status.OUT_OF_SERVICE : Status.DOWN)
                        .build());
    }

    boolean isLive() {
        Channel api = listener;
        return (api == null || api.isActive())
                && !watchdog.anyLoopStuck()
                && availability.getState(LivenessState.class, LivenessState.CORRECT) == LivenessState.CORRECT;
    }

    boolean isReady() {
        return isLive() && availability.getReadinessState() == ReadinessState.ACCEPTING_TRAFFIC;
    }
}
