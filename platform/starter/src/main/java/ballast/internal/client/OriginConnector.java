package ballast.internal.client;

import java.net.URI;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.reactive.ClientHttpConnector;
import org.springframework.http.client.reactive.ClientHttpRequest;
import org.springframework.http.client.reactive.ClientHttpResponse;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClient;

/** Stands in for the connector of a client that Ballast did not build, and guards each call by its origin. */
final class OriginConnector implements ClientHttpConnector {
    private final HttpClient client;
    private final Upstream.Kind kind;
    private final Supplier<UpstreamClients> clients;
    // One entry for each listed upstream, and one for all other origins.
    private final ConcurrentMap<String, Transports.Transport> transports = new ConcurrentHashMap<>();

    OriginConnector(HttpClient client, Upstream.Kind kind, Supplier<UpstreamClients> clients) {
        this.client = client;
        this.kind = kind;
        this.clients = clients;
    }

    @Override
    public Mono<ClientHttpResponse> connect(
            HttpMethod method, URI uri, Function<? super ClientHttpRequest, Mono<Void>> write) {
        return Mono.deferContextual(
                context -> upstream(uri, UpstreamRequest.of(context).uri()).connect(method, uri, write));
    }

    private Upstream upstream(URI uri, @Nullable URI asked) {
        UpstreamClients shared = clients.get();
        Origin origin = shared.origins().of(uri, asked);
        Transports.Transport transport = transports.computeIfAbsent(
                origin.listed() ? origin.name() : "", _ -> shared.transports().adapt(client, origin));
        return shared.upstream(origin, kind, transport);
    }
}
