package ballast.autoconfigure;

import ballast.Upstreams;
import ballast.internal.client.ClientCredentials;
import ballast.internal.client.Credentials;
import ballast.internal.client.Origins;
import ballast.internal.client.SpringClients;
import ballast.internal.client.Transports;
import ballast.internal.client.UpstreamClients;
import ballast.internal.dns.DnsResolverGroup;
import ballast.internal.runtime.RequestLoops;
import ballast.internal.settings.Settings;
import io.netty.resolver.dns.DnsNameResolverBuilder;
import io.netty.resolver.dns.DnsServerAddressStreamProvider;
import io.netty.resolver.dns.DnsServerAddressStreamProviders;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.http.client.ReactorResourceFactory;
import org.springframework.http.client.reactive.ClientHttpConnector;
import org.springframework.security.oauth2.client.endpoint.OAuth2ClientCredentialsGrantRequest;
import org.springframework.security.oauth2.client.endpoint.ReactiveOAuth2AccessTokenResponseClient;
import org.springframework.security.oauth2.client.registration.ReactiveClientRegistrationRepository;
import org.springframework.security.oauth2.client.web.client.ClientRegistrationIdProcessor;
import org.springframework.web.reactive.function.client.support.WebClientHttpServiceGroupConfigurer;

/** {@link Upstreams}, the guard on Spring's own clients, and the resolver that they share with Redis. */
@AutoConfiguration(
        afterName =
                "org.springframework.boot.security.oauth2.client.autoconfigure.reactive.ReactiveOAuth2ClientAutoConfiguration")
@Import({UpstreamClients.class, Origins.class, Transports.class})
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

    @Bean
    static SpringClients ballastSpringClients(
            ObjectProvider<UpstreamClients> clients,
            ObjectProvider<ReactorResourceFactory> resources,
            Environment environment) {
        return new SpringClients(clients, resources, environment);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ReactiveClientRegistrationRepository.class)
    @ConditionalOnSingleCandidate(ReactiveClientRegistrationRepository.class)
    static final class WithRegistrations {

        @Bean
        Credentials ballastClientCredentials(
                ReactiveClientRegistrationRepository registrations,
                ObjectProvider<ReactiveOAuth2AccessTokenResponseClient<OAuth2ClientCredentialsGrantRequest>> endpoint,
                ObjectProvider<ClientHttpConnector> connector,
                SpringClients clients,
                Settings settings) {
            return new ClientCredentials(registrations, endpoint, connector, clients, settings);
        }

        /** Makes {@code @ClientRegistrationId} work on an HTTP interface. */
        @Bean
        WebClientHttpServiceGroupConfigurer ballastClientRegistrationIds() {
            return groups -> groups.forEachProxyFactory(
                    (_, factory) -> factory.httpRequestValuesProcessor(ClientRegistrationIdProcessor.DEFAULT_INSTANCE));
        }
    }
}
