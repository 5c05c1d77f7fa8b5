package ballast.internal.server;

import ballast.internal.runtime.ConnectionCap;
import ballast.internal.runtime.DescriptorBudget;
import ballast.internal.settings.HttpSettings;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.core.env.Environment;
import reactor.netty.NettyPipeline;
import reactor.netty.http.server.HttpServer;

/** What a listener enforces before a request reaches Spring. */
public final class ConnectionLimits {

    // Browsers and balancers do not pipeline. This is room for a client that does.
    private static final int MAX_PIPELINED = 16;

    private final HttpSettings http;
    private final BareErrors errors;
    private final EarlyRefusals refusals;
    private final DescriptorBudget descriptors;
    private final MeterRegistry registry;
    private final boolean springReadsForwarded;

    ConnectionLimits(
            HttpSettings http,
            BareErrors errors,
            EarlyRefusals refusals,
            DescriptorBudget descriptors,
            MeterRegistry registry,
            Environment environment) {
        this.springReadsForwarded = !environment
                .getProperty("server.request.header.forwarded.strategy", "none")
                .equalsIgnoreCase("none");
        this.http = http;
        this.errors = errors;
        this.refusals = refusals;
        this.descriptors = descriptors;
        this.registry = registry;
    }

    public HttpServer apply(HttpServer server) {
        int maxHeaders = Math.toIntExact(http.maxHeaders().toBytes());
        // ConnectionGuard enforces the request line's limit. Parsing on to the Origin header lets the 414 have CORS
        // headers.
        int maxLine = Math.max(maxHeaders, Math.toIntExact(http.maxRequestLine().toBytes()));
        Integer hops = http.trustedHops();
        HttpServer proxied = hops == null || springReadsForwarded ? server : server.forwarded(new TrustedProxies(hops));
        return ConnectionCap.apply(proxied, descriptors.inboundConnections(), "api", registry)
                .httpRequestDecoder(
                        decoder -> decoder.maxInitialLineLength(maxLine).maxHeaderSize(maxHeaders))
                .maxPipelineDepth(MAX_PIPELINED)
                .doOnChannelInit((_, channel, _) -> {
                    ConnectionGuard.install(channel, http, errors);
                    channel.pipeline()
                            .addBefore(
                                    NettyPipeline.HttpTrafficHandler,
                                    "ballast.early",
                                    new EarlyReplies(refusals::replyTo));
                });
    }
}
