package ballast.internal.client;

import static java.util.Objects.requireNonNull;

import ballast.Upstreams;
import ballast.internal.dns.DnsResolverGroup;
import ballast.internal.runtime.ClientTls;
import ballast.internal.runtime.ConnectionPools;
import ballast.internal.runtime.DescriptorBudget;
import ballast.internal.runtime.RequestLoops;
import ballast.internal.settings.HttpSettings;
import ballast.internal.settings.Settings;
import ballast.internal.settings.UpstreamSettings;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.util.concurrent.EventExecutor;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.core.env.Environment;
import org.springframework.http.HttpHeaders;
import org.springframework.http.client.reactive.ClientHttpConnector;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.util.StringUtils;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.client.HttpClientConfig;
import reactor.netty.resources.ConnectionProvider;
import reactor.netty.transport.NameResolverProvider;

/** Sets up Reactor Netty's client for an origin: its pool, TLS, protocol, resolver and time-outs. */
public final class Transports implements AutoCloseable {

    // A stalled stream leaves several dozen reads queued, so their size decides its memory.
    private static final RecvByteBufAllocator READS = new AdaptiveRecvByteBufAllocator(512, 2048, 16 * 1024);
    private static final NameResolverProvider USUAL_RESOLVER =
            NameResolverProvider.builder().build();

    /** @param connectors one for each request loop, so that a call and its connection share a thread */
    record Transport(Map<EventLoop, ClientHttpConnector> connectors, Duration timeout) {}

    private final HttpSettings inbound;
    private final RequestLoops loops;
    private final DescriptorBudget descriptors;
    private final SslBundles bundles;
    private final DnsResolverGroup resolvers;
    private final List<Upstreams.Transport> customizers;
    private final Binder spring;
    private final List<ConnectionProvider> pools = new CopyOnWriteArrayList<>();
    private final ConcurrentMap<String, SslContext> tls = new ConcurrentHashMap<>();

    Transports(
            Settings settings,
            RequestLoops loops,
            DescriptorBudget descriptors,
            SslBundles bundles,
            DnsResolverGroup resolvers,
            List<Upstreams.Transport> customizers,
            Environment environment) {
        this.inbound = settings.http();
        this.loops = loops;
        this.descriptors = descriptors;
        this.bundles = bundles;
        this.resolvers = resolvers;
        this.customizers = customizers;
        spring = Binder.get(environment);
    }

    /** With a pool of its own. It blocks, to load at start-up what the first call would. */
    Transport create(Origin origin) {
        UpstreamSettings settings = origin.settings();
        ConnectionProvider pool = ConnectionPools.ofUpstream(
                origin.name(),
                settings,
                descriptors.upstreamConnectionsPerLoop(settings.maxConcurrent())
                        + descriptors.upstreamStreams(inbound.maxStreams()));
        pools.add(pool);
        HttpClient client = configure(HttpClient.create(pool).runOn(loops.resources()), origin);
        client.warmup().block();
        return onEachLoop(client, settings.timeout());
    }

    /** Keeps the pool, and all else, that the application or Spring Boot gave this client. */
    Transport adapt(HttpClient own, Origin origin) {
        Duration timeout = choose(
                own.configuration().responseTimeout(),
                "read-timeout",
                origin,
                origin.settings().timeout());
        HttpClient client = configure(own.responseTimeout(null), origin);
        // DecompressedResponse does the inflating.
        return onEachLoop(
                own.configuration().isAcceptGzip()
                        ? client.compress(false).headers(headers -> headers.set(HttpHeaders.ACCEPT_ENCODING, "gzip"))
                        : client,
                timeout);
    }

    @Override
    public void close() {
        pools.forEach(ConnectionProvider::dispose);
    }

    private HttpClient configure(HttpClient own, Origin origin) {
        HttpClientConfig given = own.configuration();
        UpstreamSettings settings = origin.settings();
        Duration connectTimeout = choose(
                given.options().get(ChannelOption.CONNECT_TIMEOUT_MILLIS) instanceof Integer millis
                        ? Duration.ofMillis(millis)
                        : null,
                "connect-timeout",
                origin,
                settings.connectTimeout());
        HttpClient client = own.option(ChannelOption.CONNECT_TIMEOUT_MILLIS, Math.toIntExact(connectTimeout.toMillis()))
                .option(ChannelOption.RECVBUF_ALLOCATOR, READS);
        if (given.decoder().equals(HttpClient.create().configuration().decoder())) {
            client = client.httpResponseDecoder(decoder -> decoder.maxInitialLineLength(
                            Math.toIntExact(inbound.maxRequestLine().toBytes()))
                    .maxHeaderSize(Math.toIntExact(inbound.maxHeaders().toBytes()))
                    // Duplicates are accepted only if their values are equal, as RFC 9110 allows.
                    .allowDuplicateContentLengths(true));
        }
        if (!given.hasProxy() && (given.resolver() == null || USUAL_RESOLVER.equals(given.getNameResolverProvider()))) {
            client = client.resolver(resolvers);
        }
        return origin.listed() ? configureListed(client, origin) : client;
    }

    private HttpClient configureListed(HttpClient own, Origin origin) {
        UpstreamSettings settings = origin.settings();
        boolean secure = !StringUtils.startsWithIgnoreCase(settings.url(), "http:");
        HttpClient client = own;
        if (settings.sslBundle() != null || (secure && !own.configuration().isSecure())) {
            // Built once, at start-up, since reading the trust store blocks.
            SslContext context = tls.computeIfAbsent(origin.name(), _ -> tls(settings));
            client = client.secure(spec -> spec.sslContext(context));
        }
        if (settings.http2()) {
            client = secure ? client.protocol(HttpProtocol.H2, HttpProtocol.HTTP11) : client.protocol(HttpProtocol.H2C);
        }
        for (Upstreams.Transport customizer : customizers) {
            client = customizer.customize(origin.name(), client);
        }
        return client;
    }

    /** The narrowest wins: the client's own time-out, its upstream's, Boot's for all clients, and then the default. */
    private Duration choose(@Nullable Duration ofClient, String setting, Origin origin, Duration ofOrigin) {
        boolean inherited = ofClient == null
                || (origin.listed()
                        && ofClient.equals(spring.bind("spring.http.clients." + setting, Duration.class)
                                .orElse(null)));
        return inherited ? ofOrigin : requireNonNull(ofClient);
    }

    private Transport onEachLoop(HttpClient client, Duration timeout) {
        Map<EventLoop, ClientHttpConnector> connectors = new HashMap<>();
        for (EventExecutor executor : loops.group()) {
            EventLoop loop = (EventLoop) executor;
            connectors.put(loop, new ReactorClientHttpConnector(client.runOn(loop)));
        }
        connectors.put(loops.spare(), new ReactorClientHttpConnector(client.runOn(loops.spare())));
        return new Transport(connectors, timeout);
    }

    private SslContext tls(UpstreamSettings settings) {
        SslContextBuilder builder = SslContextBuilder.forClient().endpointIdentificationAlgorithm("HTTPS");
        ClientTls.configure(builder, bundles, settings.sslBundle());
        if (settings.http2()) {
            builder.applicationProtocolConfig(new ApplicationProtocolConfig(
                    ApplicationProtocolConfig.Protocol.ALPN,
                    ApplicationProtocolConfig.SelectorFailureBehavior.NO_ADVERTISE,
                    ApplicationProtocolConfig.SelectedListenerFailureBehavior.ACCEPT,
                    ApplicationProtocolNames.HTTP_2,
                    ApplicationProtocolNames.HTTP_1_1));
        }
        try {
            return builder.build();
        } catch (SSLException e) {
            throw new UncheckedIOException(e);
        }
    }
}
