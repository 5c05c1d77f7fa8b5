package ballast.autoconfigure;

import ballast.Upstreams;
import ballast.internal.client.Transports;
import ballast.internal.client.UpstreamClients;
import ballast.internal.dns.DnsResolverGroup;
import ballast.internal.runtime.RequestLoops;
import io.netty.resolver.dns.DnsNameResolverBuilder;
import io.netty.resolver.dns.DnsServerAddressStreamProvider;
import io.netty.resolver.dns.DnsServerAddressStreamProviders;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** {@link Upstreams}, and the resolver that it shares with Redis. */
@AutoConfiguration
@Import({UpstreamClients.class, Transports.class})
public final class BallastClientAutoConfiguration {

    @Bean
    DnsResolverGroup ballastDnsResolvers(
            RequestLoops loops, ObjectProvider<DnsServerAddressStreamProvider> nameServers) {
        return new DnsResolverGroup(
                // Reads /etc/hosts and resolv.conf now, so that no event loop has to.
                new DnsNameResolverBuilder(),
                nameServers.getIfAvailable(DnsServerAddressStreamProviders::platformDefault),
                loops.resources(),
                System::nanoTime);
    }

    /** First, so that a resolver which a team's own bean sets replaces this one. */
    @Bean
    @Order(Ordered.HIGHEST_PRECEDENCE)
    Upstreams.Transport ballastDnsTransport(DnsResolverGroup resolvers) {
        return (_, client) -> client.resolver(resolvers);
    }
}
