package ballast.internal.lifecycle;

import ballast.internal.admission.Admission;
import ballast.internal.admission.FailureDelay;
import ballast.internal.admission.Refusals;
import ballast.internal.core.ProblemReporter;
import ballast.internal.observation.HttpObservations;
import ballast.internal.observation.HttpTelemetry;
import ballast.internal.runtime.RequestLoops;
import ballast.internal.server.ConnectionLimits;
import ballast.internal.server.EarlyRefusals;
import ballast.internal.server.RequestPath;
import ballast.internal.settings.Settings;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.netty.channel.EventLoop;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.context.ApplicationContext;
import org.springframework.web.server.adapter.WebHttpHandlerBuilder;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/**
 * Overloads a copy of the request path, so that a real overload finds the code that queues and refuses compiled. The JVM
 * compiles classes and not instances, so the copy can have its own limiters, metrics and tracer, which nothing reads.
 */
final class WarmUpOverload {

    // One request is served in each pass of the loop, and few may wait. So any CPU is overloaded, however fast.
    private static final Map<String, String> SETTINGS =
            Map.of("ballast.overload.queue-target", "2us", "ballast.http.max-in-flight", "16");

    /** What counts or remembers a refusal, and what leads to that. Every other bean is the application's. */
    private static final List<Class<?>> COPIED = List.of(
            Refusals.class,
            ProblemReporter.class,
            FailureDelay.class,
            HttpObservations.class,
            HttpTelemetry.class,
            Admission.class,
            EarlyRefusals.class,
            ConnectionLimits.class,
            RequestPath.class);

    private WarmUpOverload() {}

    /** Returns how many requests were refused. */
    static long run(ApplicationContext application, Duration limit) {
        // At this level, each refusal would be logged.
        if (LoggerFactory.getLogger(ProblemReporter.class).isDebugEnabled()) {
            return 0;
        }
        BeanFactory copy = copyOf(application);
        RequestLoops loops = application.getBean(RequestLoops.class);
        EventLoop loop = loops.group().next();
        DisposableServer listener = WarmUp.listen(
                copy.getBean(ConnectionLimits.class).apply(HttpServer.create()).runOn(loop),
                WebHttpHandlerBuilder.webHandler(
                                exchange -> exchange.getResponse().setComplete())
                        .filter(copy.getBean(RequestPath.class))
                        .build());
        try {
            WarmUpFlood.send(listener.address(), loops.resources(), loop, limit);
        } finally {
            listener.dispose();
        }
        return copy.getBean(MeterRegistry.class).find("ballast.shed").counters().stream()
                .mapToLong(counter -> (long) counter.count())
                .sum();
    }

    /** Not a child context, whose events the application's listeners would hear. */
    private static BeanFactory copyOf(ApplicationContext application) {
        DefaultListableBeanFactory copy = new DefaultListableBeanFactory(application);
        copy.registerResolvableDependency(ApplicationContext.class, application);
        Settings settings =
                new Binder(new MapConfigurationPropertySource(SETTINGS)).bindOrCreate("ballast", Settings.class);
        ContextPropagators propagators =
                application.getBeanProvider(ContextPropagators.class).getIfAvailable(ContextPropagators::noop);
        add(copy, new RootBeanDefinition(Settings.class, () -> settings));
        add(copy, new RootBeanDefinition(MeterRegistry.class, SimpleMeterRegistry::new));
        add(copy, new RootBeanDefinition(Tracer.class, WarmUpOverload::tracer));
        add(copy, new RootBeanDefinition(ContextPropagators.class, () -> propagators));
        COPIED.forEach(type -> add(copy, new RootBeanDefinition(type, RootBeanDefinition.AUTOWIRE_CONSTRUCTOR, false)));
        return copy;
    }

    /** Records some spans, since that code runs nowhere else in the warm-up, and exports none. */
    static Tracer tracer() {
        return SdkTracerProvider.builder()
                .setSampler(Sampler.traceIdRatioBased(0.1))
                // With no processor, the SDK records nothing.
                .addSpanProcessor(SimpleSpanProcessor.create(SpanExporter.composite()))
                .build()
                .get("ballast");
    }

    private static void add(DefaultListableBeanFactory copy, RootBeanDefinition bean) {
        bean.setPrimary(true);
        copy.registerBeanDefinition(bean.getBeanClass().getName(), bean);
    }
}
