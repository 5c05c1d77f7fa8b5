package ballast.internal.client;

import ballast.internal.settings.UpstreamSettings;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import reactor.core.publisher.Mono;

/** Adds this service's own credentials to the calls that ask for them. */
public interface Credentials {
    /** @param upstream the settings of the call's origin */
    Mono<ClientResponse> authorize(ClientRequest request, UpstreamSettings upstream, ExchangeFunction next);
}
