package ballast.internal.security;

import com.nimbusds.jose.util.Base64URL;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.springframework.security.oauth2.core.OAuth2Error;
import org.springframework.security.oauth2.core.OAuth2ErrorCodes;
import org.springframework.security.oauth2.core.OAuth2TokenValidator;
import org.springframework.security.oauth2.core.OAuth2TokenValidatorResult;
import org.springframework.security.oauth2.jose.jws.SignatureAlgorithm;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.jwt.JwtIssuerValidator;
import org.springframework.security.oauth2.jwt.JwtTypeValidator;
import org.springframework.security.oauth2.jwt.JwtValidators;
import org.springframework.security.oauth2.jwt.NimbusReactiveJwtDecoder;
import org.springframework.security.oauth2.jwt.NimbusReactiveJwtDecoder.JwkSetUriReactiveJwtDecoderBuilder;
import org.springframework.security.oauth2.jwt.ReactiveJwtDecoder;
import reactor.core.publisher.Mono;

/** Builds Spring's decoder so that it takes RFC 9068's and Cognito's access tokens too, and has it fetch its keys. */
public final class JwtDecoderLoader {

    private final JwkSetUriReactiveJwtDecoderBuilder builder;
    private final OAuth2TokenValidator<Jwt> validator;
    private final String probeToken;

    public JwtDecoderLoader(
            JwkSetUriReactiveJwtDecoderBuilder builder,
            String issuer,
            AccessTokenRule rule,
            List<OAuth2TokenValidator<Jwt>> teamValidators) {
        List<SignatureAlgorithm> allowed = new ArrayList<>();
        this.builder = builder.jwsAlgorithms(algorithms -> {
            // Discovery would derive the algorithms from the keys, and fail if all were withdrawn. A key's own alg is
            // still enforced.
            if (algorithms.isEmpty()) {
                algorithms.addAll(Set.of(SignatureAlgorithm.values()));
            }
            allowed.addAll(algorithms);
        });
        probeToken = Base64URL.encode("{\"alg\":\"" + allowed.getFirst().getName() + "\"}") + ".e30.AAAA";

        List<OAuth2TokenValidator<Jwt>> validators = new ArrayList<>(teamValidators);
        validators.addFirst(jwt -> rule.isOurs(new Claims(jwt.getClaims()))
                ? OAuth2TokenValidatorResult.success()
                : OAuth2TokenValidatorResult.failure(new OAuth2Error(OAuth2ErrorCodes.INVALID_TOKEN)));
        validators.addFirst(new JwtIssuerValidator(issuer));
        if (validators.stream().noneMatch(JwtTypeValidator.class::isInstance)) {
            JwtTypeValidator types = new JwtTypeValidator("JWT", "application/jwt", "at+jwt", "application/at+jwt");
            types.setAllowEmpty(true);
            validators.addFirst(types);
        }
        validator = JwtValidators.createDefaultWithValidators(validators);
    }

    /** Spring fetches keys only when it decodes a token, so a dummy token triggers the fetch. */
    public Mono<ReactiveJwtDecoder> load() {
        return Mono.defer(() -> {
                    NimbusReactiveJwtDecoder decoder = builder.build();
                    decoder.setJwtValidator(validator);
                    return decoder.decode(probeToken)
                            .onErrorComplete(JwtVerifier::isBadSignature)
                            .<ReactiveJwtDecoder>thenReturn(decoder);
                })
                .contextWrite(SharedKeyFetches::bypass);
    }
}
