package ballast.autoconfigure;

import static java.util.Objects.requireNonNullElse;

import ballast.internal.core.BodyMemory;
import ballast.internal.runtime.ConnectionPools;
import ballast.internal.runtime.DescriptorBudget;
import ballast.internal.runtime.LoopWatchdog;
import ballast.internal.runtime.OwnLoops;
import ballast.internal.runtime.RequestLoops;
import ballast.internal.runtime.ThreadSizes;
import ballast.internal.runtime.WorkerPools;
import ballast.internal.settings.HttpSettings;
import ballast.internal.settings.Settings;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.micrometer.metrics.autoconfigure.CompositeMeterRegistryAutoConfiguration;
import org.springframework.boot.reactor.netty.autoconfigure.NettyReactiveWebServerAutoConfiguration;
import org.springframework.boot.thread.Threading;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.DependsOn;
import org.springframework.core.env.Environment;
import org.springframework.http.client.ReactorResourceFactory;
import org.springframework.util.unit.DataSize;
import reactor.core.scheduler.Schedulers;
import reactor.netty.resources.LoopResources;

/** The request loops, the worker pools, and the budgets of memory and file descriptors. */
@AutoConfiguration(
        before = NettyReactiveWebServerAutoConfiguration.class,
        beforeName = "org.springframework.boot.http.client.autoconfigure.reactive.ReactiveHttpClientAutoConfiguration",
        after = CompositeMeterRegistryAutoConfiguration.class)
public final class BallastRuntimeAutoConfiguration {

    /** For a test slice, which has no metrics. */
    @Bean
    @ConditionalOnMissingBean
    MeterRegistry ballastMeterRegistry() {
        return new SimpleMeterRegistry();
    }

    @Bean
    ThreadSizes ballastThreadSizes(Settings settings, Environment environment) {
        return ThreadSizes.of(
                settings.threads(), environment, Runtime.getRuntime().availableProcessors());
    }

    @Bean
    WorkerPools ballastWorkerPools(ThreadSizes sizes, Environment environment) {
        WorkerPools pools = new WorkerPools(
                sizes,
                Threading.VIRTUAL.isActive(environment) || Schedulers.DEFAULT_BOUNDED_ELASTIC_ON_VIRTUAL_THREADS);
        // Unlike setFactory, this leaves running the schedulers that beans of a cached test context still hold.
        Schedulers.setFactoryWithSnapshot(pools);
        return pools;
    }

    /** The acceptor has its own thread, so that one blocked loop does not stop connections to the others. */
    @Bean
    @ConditionalOnMissingBean
    ReactorResourceFactory reactorResourceFactory(ThreadSizes sizes, Settings settings) {
        return new OwnLoops(LoopResources.create("request", 1, sizes.loops(), true), ConnectionPools.shared(settings));
    }

    @Bean
    @DependsOn("ballastWorkerPools")
    RequestLoops ballastRequestLoops(ReactorResourceFactory resources) {
        return new RequestLoops(resources.getLoopResources());
    }

    @Bean
    LoopWatchdog ballastLoopWatchdog(RequestLoops loops, Settings settings, MeterRegistry registry) {
        return new LoopWatchdog(loops, settings.threads(), registry);
    }

    @Bean
    BodyMemory ballastBodyMemory(HttpSettings http, MeterRegistry registry) {
        DataSize eighthOfHeap = DataSize.ofBytes(Runtime.getRuntime().maxMemory() / 8);
        long limit = requireNonNullElse(http.bodyMemory(), eighthOfHeap).toBytes();
        BodyMemory memory = new BodyMemory(limit);
        Gauge.builder("ballast.bodies.limit", () -> limit).baseUnit("bytes").register(registry);
        Gauge.builder("ballast.bodies.held", memory::used).baseUnit("bytes").register(registry);
        return memory;
    }

    @Bean
    DescriptorBudget ballastDescriptorBudget(Settings settings, RequestLoops loops) {
        return DescriptorBudget.ofThisProcess(settings, loops.count());
    }
}
