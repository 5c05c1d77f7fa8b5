package ballast.internal.security;

import ballast.internal.admission.LoadShedder;
import ballast.internal.core.Priority;
import ballast.internal.core.RequestContext;
import ballast.internal.security.TokenVerifier.Verified;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.AuthenticationException;
import org.springframework.security.oauth2.core.OAuth2AuthenticatedPrincipal;
import org.springframework.security.oauth2.server.resource.authentication.BearerTokenAuthenticationToken;
import org.springframework.security.oauth2.server.resource.authentication.OpaqueTokenReactiveAuthenticationManager;
import org.springframework.security.oauth2.server.resource.introspection.BadOpaqueTokenException;
import org.springframework.security.oauth2.server.resource.introspection.ReactiveOpaqueTokenAuthenticationConverter;
import org.springframework.security.oauth2.server.resource.introspection.ReactiveOpaqueTokenIntrospector;
import reactor.core.publisher.Mono;

/** Introspects a token, and applies the {@link AccessTokenRule} to the reply. */
public record IntrospectionVerifier(
        ReactiveOpaqueTokenIntrospector introspector,
        @Nullable ReactiveOpaqueTokenAuthenticationConverter converter,
        AccessTokenRule rule,
        LoadShedder shedder)
        implements TokenVerifier {

    @Override
    public Mono<Verified> verify(String token) {
        // RFC 6749, appendix A.12. Other characters are invalid, so the token is refused without a call.
        if (!token.chars().allMatch(character -> character >= ' ' && character <= '~')) {
            return Mono.error(new TokenRefusedException(Refusal.MALFORMED, "it is not printable ASCII"));
        }
        // An unverified token does not identify its caller. A background refresh has no request.
        RequestContext request = RequestContext.current();
        return shedder.call(
                        request == null ? Priority.NORMAL : request.priority(),
                        request == null ? "token refresh" : request.address(),
                        Mono.defer(() -> introspector.introspect(token)),
                        AuthenticationException.class)
                .onErrorMap(
                        BadOpaqueTokenException.class,
                        _ -> new TokenRefusedException(Refusal.INACTIVE, "the application's introspector refused it"))
                .flatMap(principal -> accept(token, principal));
    }

    private Mono<Verified> accept(String token, OAuth2AuthenticatedPrincipal principal) {
        Claims claims = new Claims(principal.getAttributes());
        Instant now = Instant.now();
        rule.check(claims, null, now);
        AccessTokenRule.checkNotBefore(claims, now);
        // Spring's default converter can be reached only through its manager.
        var manager = new OpaqueTokenReactiveAuthenticationManager(_ -> Mono.just(principal));
        if (converter != null) {
            manager.setAuthenticationConverter(converter);
        }
        return manager.authenticate(new BearerTokenAuthenticationToken(token))
                .map(caller -> new Verified(caller, claims.time("exp")));
    }
}
