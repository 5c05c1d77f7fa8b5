package ballast.internal.dns;

import io.netty.channel.ChannelFuture;
import io.netty.handler.codec.dns.DnsQuestion;
import io.netty.handler.codec.dns.DnsResponseCode;
import io.netty.resolver.dns.DnsErrorCauseException;
import io.netty.resolver.dns.DnsNameResolver;
import io.netty.resolver.dns.DnsNameResolverBuilder;
import io.netty.resolver.dns.DnsNameResolverException;
import io.netty.resolver.dns.DnsQueryLifecycleObserver;
import io.netty.util.concurrent.Future;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.Consumer;

/**
 * Netty's resolver on one event loop, telling a name that does not exist from a name server that failed. Netty's error
 * cannot: it describes only the last query, so a SERVFAIL for one search domain ends as the next one's NXDOMAIN.
 */
final class DnsClient {

    sealed interface Result {}

    record Found(List<InetAddress> addresses) implements Result {}

    record NoSuchHost(Throwable error) implements Result {}

    record Failed(Throwable error) implements Result {}

    private final DnsNameResolver resolver;
    // Includes concurrent failures for other names. That costs only a retry.
    private long failedQueries;

    DnsClient(DnsNameResolverBuilder builder) {
        FailureCounter counter = new FailureCounter();
        resolver = builder.dnsQueryLifecycleObserverFactory(_ -> counter).build();
    }

    /** Runs until it has an answer or times out. Netty logs an error for one that is cancelled as it starts. */
    void resolve(String host, Consumer<Result> onResult) {
        long failedBefore = failedQueries;
        Future<List<InetAddress>> attempt = resolver.resolveAll(host);
        attempt.addListener(_ -> {
            Throwable error = attempt.cause();
            if (error == null) {
                onResult.accept(new Found(attempt.getNow()));
            } else {
                boolean answered = error.getCause() == null || error.getCause() instanceof DnsErrorCauseException;
                onResult.accept(answered && failedQueries == failedBefore ? new NoSuchHost(error) : new Failed(error));
            }
        });
    }

    private final class FailureCounter implements DnsQueryLifecycleObserver {

        /** Any code but NOERROR and NXDOMAIN. */
        @Override
        public DnsQueryLifecycleObserver queryNoAnswer(DnsResponseCode code) {
            failedQueries++;
            return this;
        }

        @Override
        public void queryFailed(Throwable cause) {
            // A time-out or a socket's error. The other causes are answers with no address.
            if (cause instanceof DnsNameResolverException) {
                failedQueries++;
            }
        }

        @Override
        public DnsQueryLifecycleObserver queryRedirected(List<InetSocketAddress> nameServers) {
            return this;
        }

        @Override
        public DnsQueryLifecycleObserver queryCNAMEd(DnsQuestion question) {
            return this;
        }

        @Override
        public void queryWritten(InetSocketAddress nameServer, ChannelFuture future) {}

        @Override
        public void queryCancelled(int queriesRemaining) {}

        @Override
        public void querySucceed() {}
    }
}
