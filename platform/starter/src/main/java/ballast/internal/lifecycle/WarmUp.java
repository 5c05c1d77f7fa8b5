package ballast.internal.lifecycle;

import static java.util.Objects.requireNonNull;

import ballast.internal.admission.FailureDelay;
import ballast.internal.client.UpstreamClients;
import ballast.internal.core.OwnClasses;
import ballast.internal.core.RequestContext;
import ballast.internal.observation.HttpTelemetry;
import ballast.internal.runtime.RequestLoops;
import ballast.internal.server.ConnectionLimits;
import ballast.internal.settings.Settings;
import ballast.internal.settings.UpstreamSettings;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.netty.util.NetUtil;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.trace.IdGenerator;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.UUID;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.webflux.autoconfigure.WebHttpHandlerBuilderCustomizer;
import org.springframework.context.ApplicationContext;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.ReactorHttpHandlerAdapter;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerMapping;
import org.springframework.web.server.adapter.WebHttpHandlerBuilder;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/**
 * Runs the whole request path and an upstream client against each other before readiness, since least outstanding
 * requests gives a new instance its full share at once. It uses a route and a loopback listener of its own, so it
 * runs none of the team's handlers and needs no dependency. Its traces are not sampled, and its metrics are removed.
 * It ends at a {@link Plateau}.
 */
public final class WarmUp implements ApplicationRunner {

    private static final Logger log = LoggerFactory.getLogger(WarmUp.class);

    private static final String NAME = HttpTelemetry.WARM_UP;
    // Long enough to time.
    private static final int ROUND = 250;
    // Enough to keep a few loops busy, and so to reach the code that only runs under concurrency.
    private static final int CONCURRENCY = 8;

    private final Duration limit;
    private final ApplicationContext application;
    private final RequestMappingHandlerMapping routes;
    private final ConnectionLimits connectionLimits;
    private final RequestLoops loops;
    private final UpstreamClients upstreams;
    private final @Nullable WarmUpSecurity security;
    private final FailureDelay failureDelay;
    private final MeterRegistry registry;

    WarmUp(
            Settings settings,
            ApplicationContext application,
            @Qualifier("requestMappingHandlerMapping") RequestMappingHandlerMapping routes,
            ConnectionLimits connectionLimits,
            RequestLoops loops,
            UpstreamClients upstreams,
            ObjectProvider<WarmUpSecurity> security,
            FailureDelay failureDelay,
            MeterRegistry registry) {
        this.limit = settings.lifecycle().warmUp();
        this.application = application;
        this.routes = routes;
        this.connectionLimits = connectionLimits;
        this.loops = loops;
        this.upstreams = upstreams;
        this.security = security.getIfAvailable();
        this.failureDelay = failureDelay;
        this.registry = registry;
    }

    @Override
    public void run(ApplicationArguments arguments) {
        if (limit.isZero()) {
            return;
        }
        String token = UUID.randomUUID().toString();
        Disposable.Composite temporary = Disposables.composite(WarmUpRoute.addTo(routes, "/" + NAME));
        if (security != null) {
            temporary.add(security.lend(token));
        }
        try {
            DisposableServer listener = listen(
                    connectionLimits.apply(HttpServer.create()).runOn(loops.resources()), withoutTheTeamsFilters());
            temporary.add(listener);
            exercise("http://" + NetUtil.toSocketAddressString((InetSocketAddress) listener.address()), token);
        } catch (RuntimeException e) {
            log.warn("Starting without a full warm-up: {}", e.toString());
        } finally {
            temporary.dispose();
            // The last calls are measured just after they end, and must be before the metrics are removed.
            Mono.delay(Duration.ofMillis(20)).block();
            failureDelay.forget();
            registry.getMeters().stream()
                    .filter(meter ->
                            meter.getId().getTags().stream().map(Tag::getValue).anyMatch(value -> value.contains(NAME)))
                    .forEach(registry::remove);
        }
    }

    static DisposableServer listen(HttpServer server, HttpHandler handler) {
        return server.bindAddress(() -> new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .handle(new ReactorHttpHandlerAdapter(handler))
                .bindNow();
    }

    /** They may audit or count what they see. All of Ballast's stay, so that a request takes its usual path. */
    private HttpHandler withoutTheTeamsFilters() {
        WebHttpHandlerBuilder builder = WebHttpHandlerBuilder.applicationContext(application);
        application
                .getBeanProvider(WebHttpHandlerBuilderCustomizer.class)
                .orderedStream()
                .filter(customizer -> OwnClasses.includes(customizer.getClass()))
                .forEach(customizer -> customizer.customize(builder));
        return builder.filters(filters -> filters.removeIf(filter -> !(OwnClasses.includes(filter.getClass())
                        || (security != null && security.isSecurityFilter(filter)))))
                .filters(filters -> filters.addFirst((exchange, chain) -> {
                    exchange.getAttributes().put(NAME, true);
                    return chain.filter(exchange);
                }))
                .filter(WarmUpRoute::refuseSome)
                .build();
    }

    private void exercise(String origin, String token) {
        String url = origin + "/" + NAME;
        WebClient client = upstreams
                .builder(NAME, UpstreamSettings.defaults())
                .baseUrl(url)
                .filter((request, next) -> next.exchange(ClientRequest.from(request)
                        .headers(headers -> headers.setBearerAuth(token))
                        .build()))
                .build();
        IntFunction<Mono<?>> calls =
                WarmUpRoute.calls(UpstreamClients.proxy(client, NAME, url, WarmUpRoute.Client.class), client);
        RequestContext caller = unsampledCaller();
        caller.startDeadline(limit.multipliedBy(2), false);
        // On a slow CPU, the first calls spend their time-out loading classes. A real fault shows in the next round.
        long served = round(n -> calls.apply(n).onErrorComplete(), caller);
        // Early, so that the compilers know of its branches before they optimise the request path.
        long refused = WarmUpOverload.run(application, limit.minusNanos(caller.elapsedNanos()));
        Plateau plateau = new Plateau();
        while (!plateau.isReached() && caller.elapsedNanos() < limit.toNanos()) {
            long start = caller.elapsedNanos();
            served += round(calls, caller);
            plateau.add(caller.elapsedNanos() - start);
            log.debug("{} requests after {} ms", served, caller.elapsedNanos() / 1_000_000);
        }
        log.info(
                "Warmed up with {} requests and {} refusals in {} ms",
                served,
                refused,
                caller.elapsedNanos() / 1_000_000);
    }

    private long round(IntFunction<Mono<?>> calls, RequestContext caller) {
        return requireNonNull(Flux.range(0, ROUND)
                // Calls that are under way finish, so that none is measured after the metrics have gone.
                .takeWhile(_ -> caller.elapsedNanos() < limit.toNanos())
                .flatMap(n -> calls.apply(n).thenReturn(n), CONCURRENCY)
                .count()
                .contextWrite(context -> context.put(RequestContext.class, caller))
                .block());
    }

    private static RequestContext unsampledCaller() {
        IdGenerator ids = IdGenerator.random();
        SpanContext unsampled = SpanContext.create(
                ids.generateTraceId(), ids.generateSpanId(), TraceFlags.getDefault(), TraceState.getDefault());
        return new RequestContext(Context.root().with(Span.wrap(unsampled)), null, null);
    }
}
