package ballast.internal.dns;

import static io.netty.handler.codec.dns.DnsResponseCode.NOERROR;
import static io.netty.handler.codec.dns.DnsResponseCode.NXDOMAIN;
import static io.netty.handler.codec.dns.DnsResponseCode.SERVFAIL;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import ballast.testing.stubs.NameServer;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.dns.DnsResponseCode;
import io.netty.resolver.AddressResolver;
import io.netty.resolver.ResolvedAddressTypes;
import io.netty.resolver.dns.DnsNameResolverBuilder;
import io.netty.resolver.dns.DnsServerAddressStreamProvider;
import io.netty.resolver.dns.SequentialDnsServerAddressStreamProvider;
import io.netty.util.concurrent.Future;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.netty.resources.LoopResources;

class DnsResolverGroupTest {

    private static final String HOST = "directory.test";
    private static final String OLD = "127.0.0.1";
    private static final String NEW = "127.0.0.2";

    private final LoopResources loops = LoopResources.create("dns-test", 1, true);
    private final EventLoop loop = loops.onServer(LoopResources.DEFAULT_NATIVE).next();
    private final NameServer dns = new NameServer();
    private final DnsNameResolverBuilder builder =
            new DnsNameResolverBuilder().searchDomains(List.of()).ndots(1);
    private AddressResolver<InetSocketAddress> resolver;

    @BeforeEach
    void start() {
        dns.ttl(0);
        use(dns.address());
    }

    @AfterEach
    void stop() {
        dns.close();
        loops.disposeLater(Duration.ZERO, Duration.ofSeconds(2)).block();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void lostPacketsAreSentAgain(int lost) throws Exception {
        dns.refuseTcp();
        dns.lose(lost);
        assertThat(resolve(HOST)).isEqualTo(OLD);
        assertThat(dns.asked()).hasSizeGreaterThan(lost);
    }

    @Test
    void aLostIpv4QueryDoesNotLeaveOnlyTheIpv6Address() throws Exception {
        builder.resolvedAddressTypes(ResolvedAddressTypes.IPV4_PREFERRED);
        use(dns.address());
        dns.addIpv6();
        dns.ttl(60);
        dns.lose(1);
        assertThat(resolve(HOST)).isEqualTo(OLD);
        dns.answerWith(NEW);
        assertThat(resolve(HOST)).as("from the cache").isEqualTo(OLD);
    }

    @Test
    void tcpAnswersWhenUdpDoesNot() throws Exception {
        dns.lose(Integer.MAX_VALUE);
        assertThat(resolve(HOST)).isEqualTo(OLD);
    }

    @Test
    void aTruncatedAnswerIsFetchedOverTcp() throws Exception {
        dns.truncate();
        assertThat(resolve(HOST)).isEqualTo(OLD);
    }

    @Test
    void theSecondNameServerAnswersWhenTheFirstIsSilent() throws Exception {
        silence();
        try (NameServer second = new NameServer()) {
            second.answerWith(NEW);
            use(dns.address(), second.address());
            assertThat(resolve(HOST)).isEqualTo(NEW);
        }
    }

    @Test
    void aSlowNameServerIsHeardAndItsChangesAreFollowed() throws Exception {
        dns.refuseTcp();
        dns.delay(Duration.ofMillis(900));
        assertThat(resolve(HOST)).isEqualTo(OLD);
        dns.answerWith(NEW);
        await().until(() -> resolve(HOST).equals(NEW));
    }

    @Test
    void theLastGoodAnswerLastsThroughSilenceAndNoLonger() throws Exception {
        assertThat(resolve(HOST)).isEqualTo(OLD);
        silence();
        dns.answerWith(NEW);
        assertThat(resolve(HOST)).isEqualTo(OLD);
        assertThat(resolve(HOST)).isEqualTo(OLD);
        dns.lose(0);
        await().atMost(Duration.ofSeconds(3)).until(() -> resolve(HOST).equals(NEW));
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 5})
    void servfailAndRefusedKeepTheLastGoodAnswer(int code) throws Exception {
        assertThat(resolve(HOST)).isEqualTo(OLD);
        dns.respond(_ -> DnsResponseCode.valueOf(code));
        assertThat(resolve(HOST)).isEqualTo(OLD);
        assertUnknown("other.test");
    }

    @ParameterizedTest
    @EnumSource(names = {"IPV4_ONLY", "IPV4_PREFERRED"})
    void aNameThatIsGoneStaysGone(ResolvedAddressTypes types) throws Exception {
        builder.resolvedAddressTypes(types);
        use(dns.address());
        assertThat(resolve(HOST)).isEqualTo(OLD);
        dns.respond(_ -> NXDOMAIN);
        assertUnknown(HOST);
        dns.respond(_ -> SERVFAIL);
        assertUnknown(HOST);
        dns.respond(_ -> NOERROR);
        assertThat(resolve(HOST)).isEqualTo(OLD);
    }

    @ParameterizedTest
    @EnumSource(names = {"IPV4_ONLY", "IPV4_PREFERRED"})
    void searchDomainsWorkAsOnKubernetes(ResolvedAddressTypes types) throws Exception {
        builder.resolvedAddressTypes(types)
                .searchDomains(List.of("shop.svc.cluster.test", "svc.cluster.test", "cluster.test"))
                .ndots(5);
        use(dns.address());
        String real = "directory.people.svc.cluster.test.";
        dns.respond(name -> name.equals(real) ? NOERROR : NXDOMAIN);
        dns.lose(1);
        assertThat(resolve("directory.people")).isEqualTo(OLD);
        assertThat(dns.asked().stream().distinct()).containsExactly("directory.people.shop.svc.cluster.test.", real);

        dns.respond(name -> name.equals(real) ? SERVFAIL : NXDOMAIN);
        assertThat(resolve("directory.people"))
                .as("the other domains' NXDOMAIN says nothing about this name")
                .isEqualTo(OLD);

        dns.respond(_ -> NXDOMAIN);
        assertUnknown("directory.people");
    }

    @Test
    void theHostsFileAndAddressesNeedNoNameServer() throws Exception {
        builder.hostsFileEntriesResolver((host, _) -> host.equals(HOST) ? InetAddress.ofLiteral(NEW) : null);
        use(dns.address());
        assertThat(resolve(HOST)).isEqualTo(NEW);
        assertThat(resolve("127.0.0.3")).isEqualTo("127.0.0.3");
        assertThat(dns.asked()).isEmpty();
    }

    @Test
    void callersShareOneLookupAndItsAnswerLastsForItsTtl() throws Exception {
        dns.ttl(60);
        dns.delay(Duration.ofMillis(100));
        for (var lookup : Stream.generate(() -> lookUp(HOST)).limit(100).toList()) {
            lookup.get(2, SECONDS);
        }
        dns.answerWith(NEW);
        assertThat(resolve(HOST)).isEqualTo(OLD);
        assertThat(dns.asked()).hasSizeLessThan(10);
    }

    @Test
    void silenceAboutAnUnknownNameEndsInAnError() {
        silence();
        assertThatThrownBy(() -> lookUp(HOST).get(10, SECONDS)).hasCauseInstanceOf(UnknownHostException.class);
        assertThat(dns.asked()).hasSizeBetween(3, 12);
    }

    private void silence() {
        dns.refuseTcp();
        dns.lose(Integer.MAX_VALUE);
    }

    private void use(InetSocketAddress... servers) {
        DnsServerAddressStreamProvider provider = new SequentialDnsServerAddressStreamProvider(servers);
        resolver = new DnsResolverGroup(builder, provider, loops, System::nanoTime).getResolver(loop);
    }

    private Future<InetSocketAddress> lookUp(String host) {
        return resolver.resolve(InetSocketAddress.createUnresolved(host, 80));
    }

    /** Within the time that an upstream call has. */
    private String resolve(String host) throws Exception {
        InetSocketAddress found = lookUp(host).get(2, SECONDS);
        // Netty caches even an answer with no TTL, until the loop next runs its timers.
        loop.schedule(() -> {}, 0, SECONDS).get();
        return found.getAddress().getHostAddress();
    }

    private void assertUnknown(String host) {
        assertThatThrownBy(() -> resolve(host)).hasCauseInstanceOf(UnknownHostException.class);
    }
}
