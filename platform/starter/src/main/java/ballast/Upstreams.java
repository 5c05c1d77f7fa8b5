package ballast;

import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.netty.http.client.HttpClient;

/**
 * The services named under {@code ballast.upstreams}. Each has its own connection pool, deadline, breaker, bulkhead and
 * retry budget. They sit below any filter added with {@link WebClient#mutate()}, so no filter can bypass them.
 */
public interface Upstreams {

    /** The upstream's client, with its URL as the base. */
    WebClient webClient(String name);

    /** Implements an {@code @HttpExchange} interface with the upstream's client. Filters can add credentials, say. */
    <T> T proxy(String name, Class<T> type, ExchangeFilterFunction... filters);

    /** A bean of this type adjusts each upstream's Reactor Netty client, for a proxy or a DNS resolver, say. */
    interface Transport {
        HttpClient customize(String upstream, HttpClient client);
    }
}
