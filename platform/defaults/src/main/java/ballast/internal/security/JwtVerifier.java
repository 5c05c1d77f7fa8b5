package ballast.internal.security;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSObject;
import java.text.ParseException;
import java.time.Instant;
import java.util.Map;
import org.springframework.core.convert.converter.Converter;
import org.springframework.security.authentication.AbstractAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.oauth2.jwt.BadJwtException;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.jwt.JwtValidationException;
import org.springframework.security.oauth2.jwt.ReactiveJwtDecoder;
import org.springframework.security.oauth2.server.resource.authentication.JwtAuthenticationToken;
import org.springframework.util.StringUtils;
import reactor.core.publisher.Mono;

/** Decodes a JWT, and applies the {@link AccessTokenRule}, with either Ballast's decoder or the application's. */
public record JwtVerifier(
        ReactiveJwtDecoder decoder,
        Converter<Jwt, Mono<AbstractAuthenticationToken>> converter,
        String issuer,
        AccessTokenRule rule)
        implements TokenVerifier {

    @Override
    public Mono<Verified> verify(String token) {
        return Mono.defer(() -> decoder.decode(token))
                .onErrorMap(error -> explain(token, error))
                .flatMap(this::accept);
    }

    private Mono<Verified> accept(Jwt jwt) {
        rule.check(new Claims(jwt.getClaims()), jwt.getHeaders().get("typ"), Instant.now());
        return converter.convert(jwt).map(caller -> new Verified(named(caller, jwt), jwt.getExpiresAt()));
    }

    /** Spring gives the same empty name to every token that lacks the principal claim. */
    private static Authentication named(Authentication caller, Jwt jwt) {
        if (StringUtils.hasText(caller.getName()) || caller.getClass() != JwtAuthenticationToken.class) {
            return caller;
        }
        String name = new Claims(jwt.getClaims()).callerName(jwt.getTokenValue());
        return ((JwtAuthenticationToken) caller).toBuilder().name(name).build();
    }

    /** Spring reports some bad tokens, such as encrypted ones, as failures of its own. */
    private Throwable explain(String token, Throwable error) {
        JWSObject jwt;
        try {
            jwt = JWSObject.parse(token);
        } catch (ParseException | RuntimeException _) {
            return new TokenRefusedException(Refusal.MALFORMED, "it is not a signed JWT");
        }
        // A validator can also throw, at a claim of the wrong type. Validators see only tokens with a good signature.
        if (error instanceof JwtValidationException
                || error.getCause() instanceof ClassCastException
                || error.getCause() instanceof TokenRefusedException) {
            return explainClaims(jwt);
        }
        return isBadSignature(error)
                ? new TokenRefusedException(Refusal.BAD_SIGNATURE, "no trusted key verifies it, or it is unreadable")
                : error;
    }

    /** Whether the decoder had its keys, and none verified the token. */
    static boolean isBadSignature(Throwable error) {
        return error instanceof BadJwtException || error.getCause() instanceof JOSEException;
    }

    /** Spring's validators give only free-text reasons, so {@link AccessTokenRule} is run to get a reason code. */
    private TokenRefusedException explainClaims(JWSObject jwt) {
        Map<String, Object> payload = jwt.getPayload().toJSONObject();
        Claims claims = new Claims(payload == null ? Map.of() : payload);
        try {
            if (!issuer.equals(claims.text("iss"))) {
                return new TokenRefusedException(
                        Refusal.WRONG_ISSUER, "its iss is %s, not %s".formatted(claims.text("iss"), issuer));
            }
            rule.check(claims, jwt.getHeader().toJSONObject().get("typ"), Instant.now());
            AccessTokenRule.checkNotBefore(claims, Instant.now());
            return new TokenRefusedException(Refusal.INVALID_CLAIMS, "a validator refused its typ header or claims");
        } catch (TokenRefusedException refusal) {
            return refusal;
        }
    }
}
