package ballast.testing.stubs;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.dns.DatagramDnsQuery;
import io.netty.handler.codec.dns.DatagramDnsQueryDecoder;
import io.netty.handler.codec.dns.DatagramDnsResponse;
import io.netty.handler.codec.dns.DatagramDnsResponseEncoder;
import io.netty.handler.codec.dns.DefaultDnsRawRecord;
import io.netty.handler.codec.dns.DefaultDnsResponse;
import io.netty.handler.codec.dns.DnsQuery;
import io.netty.handler.codec.dns.DnsRecord;
import io.netty.handler.codec.dns.DnsRecordType;
import io.netty.handler.codec.dns.DnsResponse;
import io.netty.handler.codec.dns.DnsResponseCode;
import io.netty.handler.codec.dns.DnsSection;
import io.netty.handler.codec.dns.TcpDnsQueryDecoder;
import io.netty.handler.codec.dns.TcpDnsResponseEncoder;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;
import reactor.netty.Connection;
import reactor.netty.DisposableServer;
import reactor.netty.NettyOutbound;
import reactor.netty.tcp.TcpServer;
import reactor.netty.udp.UdpServer;

/** A DNS server on loopback, over UDP and TCP, that gives every name one IPv4 address, valid for a second. */
public final class NameServer implements AutoCloseable {

    private final InetSocketAddress listener =
            new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), Listener.freePort());
    private final Connection udp;
    private final DisposableServer tcp;
    private final Queue<String> asked = new ConcurrentLinkedQueue<>();
    private final AtomicInteger toLose = new AtomicInteger();

    private volatile String address = "127.0.0.1";
    private volatile int ttlSeconds = 1;
    private volatile Function<String, DnsResponseCode> codes = name -> DnsResponseCode.NOERROR;
    private volatile Duration delay = Duration.ZERO;
    private volatile boolean truncating;
    private volatile boolean dualStack;

    public NameServer() {
        udp = UdpServer.create()
                .bindAddress(() -> listener)
                .doOnBound(bound -> bound.addHandlerLast(new DatagramDnsQueryDecoder())
                        .addHandlerLast(new DatagramDnsResponseEncoder()))
                .handle((in, out) ->
                        in.receiveObject().cast(DatagramDnsQuery.class).flatMap(query -> overUdp(query, out)))
                .bindNow();
        tcp = TcpServer.create()
                .bindAddress(() -> listener)
                .doOnConnection(connection ->
                        connection.addHandlerLast(new TcpDnsQueryDecoder()).addHandlerLast(new TcpDnsResponseEncoder()))
                .handle((in, out) -> in.receiveObject().cast(DnsQuery.class).flatMap(query -> overTcp(query, out)))
                .bindNow();
    }

    public InetSocketAddress address() {
        return listener;
    }

    public int port() {
        return listener.getPort();
    }

    /** The name in each IPv4 query so far, lost ones included, with its final dot. */
    public List<String> asked() {
        return List.copyOf(asked);
    }

    public void answerWith(String newAddress) {
        address = newAddress;
    }

    public void ttl(int seconds) {
        ttlSeconds = seconds;
    }

    /** Chooses the response code by the name, which has its final dot. */
    public void respond(Function<String, DnsResponseCode> byName) {
        codes = byName;
    }

    public void delay(Duration eachAnswer) {
        delay = eachAnswer;
    }

    /** Ignores the next IPv4 queries that come over UDP. */
    public void lose(int queries) {
        toLose.set(queries);
    }

    /** Says over UDP that the answer does not fit. */
    public void truncate() {
        truncating = true;
    }

    /** Gives every name the address ::1 as well. */
    public void addIpv6() {
        dualStack = true;
    }

    public void refuseTcp() {
        tcp.disposeNow();
    }

    private Mono<Void> overUdp(DatagramDnsQuery query, NettyOutbound out) {
        DnsRecord question = question(query);
        if (question.type().equals(DnsRecordType.A) && toLose.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
            return Mono.empty();
        }
        InetSocketAddress client = query.sender();
        int id = query.id();
        return send(out, question, () -> new DatagramDnsResponse(listener, client, id).setTruncated(truncating));
    }

    private Mono<Void> overTcp(DnsQuery query, NettyOutbound out) {
        int id = query.id();
        return send(out, question(query), () -> new DefaultDnsResponse(id));
    }

    private DnsRecord question(DnsQuery query) {
        DnsRecord question = query.recordAt(DnsSection.QUESTION);
        if (question.type().equals(DnsRecordType.A)) {
            asked.add(question.name());
        }
        return question;
    }

    private Mono<Void> send(NettyOutbound out, DnsRecord question, Supplier<DnsResponse> blank) {
        return Mono.delay(delay)
                .flatMap(due -> out.sendObject(answer(question, blank.get())).then());
    }

    private DnsResponse answer(DnsRecord question, DnsResponse response) {
        response.setCode(codes.apply(question.name())).addRecord(DnsSection.QUESTION, question);
        boolean ipv4 = question.type().equals(DnsRecordType.A);
        if ((ipv4 || dualStack) && response.code().equals(DnsResponseCode.NOERROR) && !response.isTruncated()) {
            ByteBuf bytes = Unpooled.wrappedBuffer(NetUtil.createByteArrayFromIpAddressString(ipv4 ? address : "::1"));
            response.addRecord(
                    DnsSection.ANSWER, new DefaultDnsRawRecord(question.name(), question.type(), ttlSeconds, bytes));
        }
        return response;
    }

    @Override
    public void close() {
        udp.disposeNow();
        tcp.disposeNow();
    }
}
