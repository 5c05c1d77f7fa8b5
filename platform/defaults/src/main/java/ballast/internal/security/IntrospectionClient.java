package ballast.internal.security;

import ballast.internal.client.UpstreamClients;
import ballast.internal.core.Cause;
import ballast.internal.core.Problem;
import ballast.internal.core.SharedCalls;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.http.MediaType;
import org.springframework.security.core.GrantedAuthority;
import org.springframework.security.core.authority.SimpleGrantedAuthority;
import org.springframework.security.oauth2.core.OAuth2AuthenticatedPrincipal;
import org.springframework.security.oauth2.server.resource.introspection.OAuth2IntrospectionAuthenticatedPrincipal;
import org.springframework.security.oauth2.server.resource.introspection.ReactiveOpaqueTokenIntrospector;
import org.springframework.web.reactive.function.BodyInserters;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.client.WebClientResponseException;
import reactor.core.publisher.Mono;

/**
 * Asks an RFC 7662 endpoint about a token. Spring's client loses an error's status, which tells throttling from
 * failure, treats a reply with no "active" field as inactive, and grants nothing for scp or a list of scopes.
 */
public final class IntrospectionClient implements ReactiveOpaqueTokenIntrospector {

    private static final ParameterizedTypeReference<Map<String, Object>> JSON_OBJECT =
            new ParameterizedTypeReference<>() {};

    // What a server or its firewall answers to an odd or huge token, and also when this service is set up wrongly.
    private static final Set<Integer> AMBIGUOUS_STATUSES = Set.of(400, 403, 413, 422);

    private final WebClient client;
    private final URI endpoint;
    private final String probeToken = UUID.randomUUID().toString();
    private final SharedCalls<String, Map<String, Object>> probes = new SharedCalls<>();

    public IntrospectionClient(WebClient client, URI endpoint) {
        this.client = client;
        this.endpoint = endpoint;
    }

    @Override
    public Mono<OAuth2AuthenticatedPrincipal> introspect(String token) {
        // An invalid token must not count as a failure of the identity service. A follow-up probe detects real
        // failures.
        return ask(token, AMBIGUOUS_STATUSES)
                .onErrorResume(WebClientResponseException.class, this::explain)
                .map(reply -> principal(token, reply));
    }

    private Mono<Map<String, Object>> ask(String token, Set<Integer> declinedWith) {
        return client.post()
                .uri(endpoint)
                .attribute(UpstreamClients.DECLINED_WITH, declinedWith)
                .accept(MediaType.APPLICATION_JSON)
                .body(BodyInserters.fromFormData("token", token).with("token_type_hint", "access_token"))
                .retrieve()
                .bodyToMono(JSON_OBJECT)
                .filter(reply -> says(reply, true) || says(reply, false))
                .switchIfEmpty(Mono.error(() ->
                        new Problem(Cause.UPSTREAM_FAILED, "The identity service gave no verdict on the token.")));
    }

    /**
     * Treats the error as a bad token only if the endpoint says so, or still answers normally for a harmless probe
     * token.
     */
    private Mono<Map<String, Object>> explain(WebClientResponseException error) {
        int status = error.getStatusCode().value();
        if (status == 400 && error.getResponseBodyAsString().contains("\"invalid_token\"")) {
            return Mono.just(Map.of("active", false));
        }
        if (!AMBIGUOUS_STATUSES.contains(status)) {
            return Mono.error(error);
        }
        return probes.join(probeToken, () -> ask(probeToken, Set.of()), _ -> Mono.empty())
                .then(Mono.error(
                        () -> new TokenRefusedException(Refusal.MALFORMED, "the identity service answered " + status)));
    }

    private static boolean says(Map<String, Object> reply, boolean active) {
        // Some endpoints send it as a string.
        return String.valueOf(active).equalsIgnoreCase(String.valueOf(reply.get("active")));
    }

    /** The attributes have the types that Spring's client gives them. */
    private static OAuth2AuthenticatedPrincipal principal(String token, Map<String, Object> reply) {
        if (!says(reply, true)) {
            throw new TokenRefusedException(Refusal.INACTIVE, "the identity service does not call it active");
        }
        Claims claims = new Claims(reply);
        Map<String, Object> attributes = new LinkedHashMap<>(reply);
        attributes.values().removeIf(Objects::isNull);
        attributes.replaceAll((name, value) -> switch (name) {
            case "active" -> true;
            case "aud" -> claims.audiences();
            case "scope" -> claims.scopes();
            case "exp", "iat", "nbf" -> claims.time(name);
            case "sub", "client_id", "iss" -> claims.text(name);
            default -> value;
        });
        List<GrantedAuthority> authorities = claims.scopes().stream()
                .<GrantedAuthority>map(scope -> new SimpleGrantedAuthority("SCOPE_" + scope))
                .toList();
        return new OAuth2IntrospectionAuthenticatedPrincipal(claims.callerName(token), attributes, authorities);
    }
}
