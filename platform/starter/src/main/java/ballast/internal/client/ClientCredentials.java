package ballast.internal.client;

import ballast.UpstreamException;
import ballast.internal.core.Cause;
import ballast.internal.core.Problem;
import ballast.internal.core.SharedCalls;
import ballast.internal.settings.Settings;
import ballast.internal.settings.UpstreamSettings;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.http.HttpHeaders;
import org.springframework.http.client.reactive.ClientHttpConnector;
import org.springframework.security.oauth2.client.AuthorizedClientServiceReactiveOAuth2AuthorizedClientManager;
import org.springframework.security.oauth2.client.ClientCredentialsReactiveOAuth2AuthorizedClientProvider;
import org.springframework.security.oauth2.client.InMemoryReactiveOAuth2AuthorizedClientService;
import org.springframework.security.oauth2.client.OAuth2AuthorizeRequest;
import org.springframework.security.oauth2.client.ReactiveOAuth2AuthorizedClientService;
import org.springframework.security.oauth2.client.endpoint.OAuth2ClientCredentialsGrantRequest;
import org.springframework.security.oauth2.client.endpoint.ReactiveOAuth2AccessTokenResponseClient;
import org.springframework.security.oauth2.client.endpoint.WebClientReactiveClientCredentialsTokenResponseClient;
import org.springframework.security.oauth2.client.registration.ReactiveClientRegistrationRepository;
import org.springframework.security.oauth2.client.web.ClientAttributes;
import org.springframework.security.oauth2.core.AuthorizationGrantType;
import org.springframework.security.oauth2.core.OAuth2AuthorizationException;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import reactor.core.publisher.Mono;

/** Gets tokens by the client credentials grant, for an upstream's registration or one that a call names. */
public final class ClientCredentials implements Credentials {
    // One principal, or Spring would fetch and keep a token for each of this service's callers.
    private static final String PRINCIPAL = "ballast";
    // Marks the call for a token, which would otherwise wait for itself if its URL is the upstream's.
    private static final String FETCHING = ClientCredentials.class.getName();

    private final ReactiveClientRegistrationRepository registrations;
    private final ReactiveOAuth2AuthorizedClientService tokens;
    private final AuthorizedClientServiceReactiveOAuth2AuthorizedClientManager manager;
    private final SharedCalls<String, String> fetches = new SharedCalls<>();

    public ClientCredentials(
            ReactiveClientRegistrationRepository registrations,
            ObjectProvider<ReactiveOAuth2AccessTokenResponseClient<OAuth2ClientCredentialsGrantRequest>> ownEndpoint,
            ObjectProvider<ClientHttpConnector> connector,
            SpringClients clients,
            Settings settings) {
        this.registrations = registrations;
        settings.upstreams().forEach(this::requireRegistration);
        var provider = new ClientCredentialsReactiveOAuth2AuthorizedClientProvider();
        provider.setAccessTokenResponseClient(ownEndpoint.getIfUnique(() -> {
            var endpoint = new WebClientReactiveClientCredentialsTokenResponseClient();
            endpoint.setWebClient(clients.readOnly(connector.getIfUnique()));
            return endpoint;
        }));
        tokens = new InMemoryReactiveOAuth2AuthorizedClientService(registrations);
        manager = new AuthorizedClientServiceReactiveOAuth2AuthorizedClientManager(registrations, tokens);
        manager.setAuthorizedClientProvider(provider);
    }

    @Override
    public Mono<ClientResponse> authorize(ClientRequest request, UpstreamSettings upstream, ExchangeFunction next) {
        String asked = ClientAttributes.resolveClientRegistrationId(request.attributes());
        String id = asked != null ? asked : upstream.clientRegistration();
        if (id == null || request.headers().containsHeader(HttpHeaders.AUTHORIZATION)) {
            return next.exchange(request);
        }
        return Mono.deferContextual(
                context -> context.hasKey(FETCHING) ? next.exchange(request) : withToken(id, request, next));
    }

    private Mono<ClientResponse> withToken(String id, ClientRequest request, ExchangeFunction next) {
        // Empty for a registration of another grant type, which is the application's to handle.
        return fetches.join(id, () -> token(id), _ -> Mono.empty())
                .onErrorMap(OAuth2AuthorizationException.class, error -> refused(id, request, error))
                .flatMap(token -> next.exchange(ClientRequest.from(request)
                                .headers(headers -> headers.setBearerAuth(token))
                                .build())
                        .delayUntil(reply -> reply.statusCode().value() == 401
                                ? tokens.removeAuthorizedClient(id, PRINCIPAL)
                                : Mono.empty()))
                .switchIfEmpty(Mono.defer(() -> next.exchange(request)));
    }

    private Mono<String> token(String id) {
        return manager.authorize(OAuth2AuthorizeRequest.withClientRegistrationId(id)
                        .principal(PRINCIPAL)
                        .build())
                .map(client -> client.getAccessToken().getTokenValue())
                // Nothing of the first caller's applies, such as the pool that it runs on.
                .contextWrite(_ -> reactor.util.context.Context.of(FETCHING, true));
    }

    private static UpstreamException refused(String id, ClientRequest request, Throwable error) {
        Problem problem = new Problem(Cause.UPSTREAM_FAILED, "This service could not get a token of its own.", error);
        return new UpstreamException(
                id, problem.reason().code(), false, request.method(), request.url(), request.headers(), problem);
    }

    private void requireRegistration(String name, UpstreamSettings upstream) {
        String id = upstream.clientRegistration();
        if (id != null
                && registrations
                        .findByRegistrationId(id)
                        .filter(found ->
                                found.getAuthorizationGrantType().equals(AuthorizationGrantType.CLIENT_CREDENTIALS))
                        .blockOptional()
                        .isEmpty()) {
            throw UpstreamClients.noRegistration(name, id);
        }
    }
}
