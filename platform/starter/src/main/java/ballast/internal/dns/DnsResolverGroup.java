package ballast.internal.dns;

import io.netty.channel.EventLoop;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.dns.DnsRecord;
import io.netty.resolver.AddressResolver;
import io.netty.resolver.AddressResolverGroup;
import io.netty.resolver.dns.DefaultDnsCache;
import io.netty.resolver.dns.DefaultDnsCnameCache;
import io.netty.resolver.dns.DnsCache;
import io.netty.resolver.dns.DnsCacheEntry;
import io.netty.resolver.dns.DnsNameResolverBuilder;
import io.netty.resolver.dns.DnsNameResolverChannelStrategy;
import io.netty.resolver.dns.DnsServerAddressStream;
import io.netty.resolver.dns.DnsServerAddressStreamProvider;
import io.netty.util.concurrent.EventExecutor;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.function.LongSupplier;
import reactor.netty.resources.LoopResources;

/** A Netty DNS resolver for each event loop. They share their last good answers. */
public final class DnsResolverGroup extends AddressResolverGroup<InetSocketAddress> {

    // Netty falls back to TCP only when a query times out, so the client with that fallback needs a short time-out.
    private static final Duration TCP_AFTER = Duration.ofMillis(200);
    // Reactor Netty's default. Netty's is resolv.conf's "attempts", which two address types and an alias can use up.
    private static final int MAX_QUERIES = 16;

    private final DnsNameResolverBuilder template;
    private final DnsServerAddressStreamProvider nameServers;
    private final LoopResources channels;
    private final LastGoodAnswers lastGood;

    public DnsResolverGroup(
            DnsNameResolverBuilder builder,
            DnsServerAddressStreamProvider nameServers,
            LoopResources channels,
            LongSupplier nanoTime) {
        this.template = builder.cnameCache(new DefaultDnsCnameCache())
                .maxQueriesPerResolve(MAX_QUERIES)
                .completeOncePreferredResolved(true)
                // A new source port each time, so that one bad entry in a NAT table cannot swallow the retries too.
                .datagramChannelStrategy(DnsNameResolverChannelStrategy.ChannelPerResolution);
        this.nameServers = nameServers;
        this.channels = channels;
        this.lastGood = new LastGoodAnswers(nanoTime);
    }

    @Override
    protected AddressResolver<InetSocketAddress> newResolver(EventExecutor executor) {
        EventLoop loop = (EventLoop) executor;
        // One cache per loop. In a shared one, another loop could take a partial answer (only A or only AAAA) as
        // complete.
        DnsCache cache = new DefaultDnsCache();
        List<DnsClient> clients = List.of(
                client(loop, 0, cache, false),
                client(loop, 1, writeOnly(cache), false),
                client(loop, 2, writeOnly(cache), true));
        return new RetryingResolver(loop, clients, lastGood).asAddressResolver();
    }

    /**
     * Each client starts with a different name server, if there are several. All fall back to TCP on a truncated
     * answer.
     */
    private DnsClient client(EventLoop loop, int firstServer, DnsCache answers, boolean tcpOnTimeout) {
        return new DnsClient(template.copy()
                .eventLoop(loop)
                .resolveCache(answers)
                .datagramChannelFactory(() -> channels.onChannel(DatagramChannel.class, loop))
                .socketChannelFactory(() -> channels.onChannel(SocketChannel.class, loop), tcpOnTimeout)
                .queryTimeoutMillis((tcpOnTimeout ? TCP_AFTER : RetryingResolver.GIVE_UP_AFTER).toMillis())
                .nameServerProvider(host -> {
                    DnsServerAddressStream servers = nameServers.nameServerAddressStream(host);
                    for (int skipped = 0; skipped < firstServer; skipped++) {
                        servers.next();
                    }
                    return servers;
                }));
    }

    /**
     * Retries skip cache reads. If only the A query was lost, the cached AAAA records would be returned as the whole
     * answer.
     */
    private static DnsCache writeOnly(DnsCache cache) {
        return new DefaultDnsCache() {
            @Override
            public DnsCacheEntry cache(
                    String host, DnsRecord[] additionals, InetAddress address, long ttl, EventLoop loop) {
                return cache.cache(host, additionals, address, ttl, loop);
            }
        };
    }
}
