package ballast.internal.server;

import static java.util.Objects.requireNonNullElse;

import ballast.internal.admission.Admission;
import ballast.internal.admission.ShedUrls;
import ballast.internal.core.Priority;
import ballast.internal.core.Problem;
import ballast.internal.core.ProblemReporter;
import ballast.internal.core.RequestContext;
import ballast.internal.observation.HttpTelemetry;
import ballast.internal.runtime.HttpMessages;
import ballast.internal.settings.HttpSettings;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.opentelemetry.api.trace.Span;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.webflux.autoconfigure.WebFluxProperties;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.PathContainer;
import org.springframework.http.support.Netty4HeadersAdapter;

/**
 * Refuses a request that its limiter would refuse anyway, before Spring sees it. Through Spring a refusal costs nearly
 * as much as a cheap reply, so a large flood would leave no time for the requests that matter. Whatever is unusual about
 * a request sends it the ordinary way.
 */
public final class EarlyRefusals {

    private final Admission admission;
    private final ShedUrls shedUrls;
    private final HttpTelemetry telemetry;
    private final ProblemReporter reporter;
    private final RouteProbe routes;
    private final BiFunction<HttpMethod, PathContainer, RouteLimits> limits;
    private final TrustedProxies proxies;
    private final @Nullable String basePath;
    private volatile boolean draining;

    EarlyRefusals(
            HttpSettings http,
            Admission admission,
            ShedUrls shedUrls,
            HttpTelemetry telemetry,
            ProblemReporter reporter,
            RouteProbe routes,
            ObjectProvider<WebFluxProperties> webFlux) {
        this.admission = admission;
        this.shedUrls = shedUrls;
        this.telemetry = telemetry;
        this.reporter = reporter;
        this.routes = routes;
        limits = RouteLimits.lookup(http);
        proxies = new TrustedProxies(requireNonNullElse(http.trustedHops(), 1));
        basePath = webFlux.getIfAvailable(WebFluxProperties::new).getBasePath();
    }

    /** From now on each reply must ask its caller to close, which only the ordinary way does. */
    public void drain() {
        draining = true;
    }

    /** Null if the request is to go on. */
    @Nullable
    FullHttpResponse replyTo(HttpRequest request, Channel channel) {
        if (draining || (!admission.hasBacklog(channel.eventLoop()) && shedUrls.isEmpty()) || !isPlain(request)) {
            return null;
        }
        HttpMethod method = HttpMethod.valueOf(request.method().name());
        PathContainer path = pathOf(request);
        if (path == null) {
            return null;
        }
        HttpHeaders headers = new HttpHeaders(new Netty4HeadersAdapter(request.headers()));
        Priority priority =
                limits.apply(method, path).priority().loweredTo(headers.getFirst(RequestContext.PRIORITY_HEADER));
        String known = admission.knownCaller(headers);
        String caller = known != null ? known : address(request, channel);

        Problem byLoop = admission.turnAway(channel.eventLoop(), priority, caller);
        if (byLoop != null) {
            return reply(byLoop, method, request.uri(), "UNKNOWN", headers);
        }
        if (known == null && headers.containsHeader(HttpHeaders.AUTHORIZATION)) {
            // A route goes by who the caller turns out to be, not by an address that it may share with the flood.
            return null;
        }
        ShedUrls.Route route = shedUrls.find(method.name(), request.uri(), request.headers());
        Problem byRoute = route == null ? null : route.shedder().turnAway(priority, caller);
        return route == null || byRoute == null
                ? null
                : reply(byRoute, method, request.uri(), route.pattern(), headers);
    }

    /** With no body to skip, no connection to close and no CORS headers to find. */
    private static boolean isPlain(HttpRequest request) {
        return request.decoderResult().isSuccess()
                && HttpVersion.HTTP_1_1.equals(request.protocolVersion())
                && HttpUtil.isKeepAlive(request)
                && !HttpMessages.hasBody(request)
                && !request.headers().contains(HttpHeaderNames.ORIGIN);
    }

    private @Nullable PathContainer pathOf(HttpRequest request) {
        int query = request.uri().indexOf('?');
        String path = query < 0 ? request.uri() : request.uri().substring(0, query);
        try {
            return path.startsWith("/") && !path.endsWith("/")
                    ? org.springframework.http.server.RequestPath.parse(path, basePath)
                            .pathWithinApplication()
                    : null;
        } catch (IllegalArgumentException _) {
            return null;
        }
    }

    private String address(HttpRequest request, Channel channel) {
        String forwarded = String.join(",", request.headers().getAll("X-Forwarded-For"));
        InetAddress client = proxies.hops() == 0 ? null : proxies.client(forwarded);
        if (client != null) {
            return client.getHostAddress();
        }
        return channel.remoteAddress() instanceof InetSocketAddress peer ? peer.getHostString() : "unknown";
    }

    private FullHttpResponse reply(
            Problem problem, HttpMethod method, String target, String route, HttpHeaders headers) {
        HttpTelemetry.Measurement measurement = telemetry.startRefusing(
                method, headers, () -> routes.refused(method, target, headers, route, problem.status()));
        reporter.report(problem, route);
        byte[] body = reporter.body(
                problem, Span.fromContext(measurement.trace()).getSpanContext().getTraceId());
        measurement.finish(route, problem.status(), problem);
        FullHttpResponse response = BareErrors.response(problem, body, EmptyHttpHeaders.INSTANCE);
        response.headers()
                .set(HttpHeaderNames.CACHE_CONTROL, HttpHeaderValues.NO_STORE)
                .set(HttpHeaderNames.RETRY_AFTER, ProblemReplies.RETRY_AFTER_SECONDS);
        return response;
    }
}
