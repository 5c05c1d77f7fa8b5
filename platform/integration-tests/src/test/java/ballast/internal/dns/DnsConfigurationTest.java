package ballast.internal.dns;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ballast.Upstreams;
import ballast.testing.Fixture;
import ballast.testing.FixtureService;
import ballast.testing.stubs.Directory;
import ballast.testing.stubs.Identity;
import ballast.testing.stubs.NameServer;
import ballast.testing.stubs.RedisServer;
import io.netty.resolver.dns.DnsAddressResolverGroup;
import io.netty.resolver.dns.DnsServerAddressStreamProvider;
import io.netty.resolver.dns.SingletonDnsServerAddressStreamProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** Everything that the service connects to, by name. The name server takes no TCP, so only asking again helps. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class DnsConfigurationTest {

    private static NameServer dns;
    private static NameServer teamsOwn;
    private static Directory directory;
    private static Identity identity;
    private static RedisServer redis;
    private static FixtureService service;

    @Import(Fixture.class)
    static class Application {

        @Bean
        DnsServerAddressStreamProvider nameServers() {
            return new SingletonDnsServerAddressStreamProvider(dns.address());
        }

        @Bean
        Upstreams.Transport ownResolver() {
            var server = new SingletonDnsServerAddressStreamProvider(teamsOwn.address());
            return (upstream, client) -> upstream.equals("own")
                    ? client.resolver(spec -> spec.dnsAddressResolverGroupProvider(
                            builder -> new DnsAddressResolverGroup(builder.nameServerProvider(server))))
                    : client;
        }
    }

    @BeforeAll
    static void start() {
        dns = new NameServer();
        dns.ttl(0);
        dns.refuseTcp();
        teamsOwn = new NameServer();
        directory = Directory.start();
        identity = Identity.start();
        redis = RedisServer.start();
        service = new FixtureService(
                        Application.class,
                        "DIRECTORY_URL=http://directory.test:" + directory.port(),
                        "IDENTITY_URL=" + identity.url().replace("127.0.0.1", "identity.test"),
                        "REDIS_URL=redis://redis.test:" + redis.port(),
                        // So that each call looks its name up.
                        "ballast.upstreams.directory.max-lifetime=1ms",
                        "ballast.upstreams.identity.max-lifetime=1ms",
                        "ballast.upstreams.own.url=http://own.test:" + directory.port())
                .start();
        // A cold JVM's first call can take longer than a call may.
        await().until(() -> service.get("/t/via/directory/7").status() == 200);
    }

    @AfterAll
    static void stop() {
        service.close();
        redis.close();
        identity.close();
        directory.close();
        teamsOwn.close();
        dns.close();
    }

    @Test
    void aLostPacketFailsNoUpstreamCall() {
        assertThat(service.get("/t/caller").status()).isEqualTo(200);
        int before = timesAsked("directory.test");
        dns.lose(1);
        assertThat(service.get("/t/via/directory/7").status()).isEqualTo(200);
        assertThat(timesAsked("directory.test")).isGreaterThanOrEqualTo(before + 2);
    }

    @Test
    void aLostPacketFailsNoTokenCheck() {
        int before = timesAsked("identity.test");
        dns.lose(1);
        assertThat(service.get("/t/caller", "Authorization: Bearer unknown").status())
                .as("the identity service's answer")
                .isEqualTo(401);
        assertThat(timesAsked("identity.test")).isGreaterThanOrEqualTo(before + 2);
    }

    @Test
    // Its lookups carry on, and would take the packet that another test loses.
    @Order(Integer.MAX_VALUE)
    void aSilentNameServerFailsNoCallAndRedisIsFoundAgain() {
        await().until(() -> service.metric("ballast.redis.connections") == 2);
        dns.lose(Integer.MAX_VALUE);
        try {
            assertThat(redis.cli("CLIENT", "KILL", "TYPE", "normal")).isEqualTo("2");
            assertThat(service.get("/t/via/directory/7").status()).isEqualTo(200);
            await().until(() -> redis.cli("CLIENT", "LIST").lines().count() == 3
                    && service.metric("ballast.redis.connections") == 2);
        } finally {
            dns.lose(0);
        }
    }

    @Test
    void aTeamsOwnResolverWins() {
        assertThat(service.get("/t/via/own/7").status()).isEqualTo(200);
        assertThat(teamsOwn.asked()).isNotEmpty();
        assertThat(timesAsked("own.test")).isZero();
    }

    private static int timesAsked(String name) {
        return (int)
                dns.asked().stream().filter(asked -> asked.startsWith(name)).count();
    }
}
