package ballast.autoconfigure.defaults;

import static ballast.internal.client.UpstreamClients.IDENTITY;
import static java.nio.charset.StandardCharsets.UTF_8;

import ballast.internal.admission.LoadShedder;
import ballast.internal.client.UpstreamClients;
import ballast.internal.core.Priority;
import ballast.internal.security.AccessTokenRule;
import ballast.internal.security.IntrospectionClient;
import ballast.internal.security.IntrospectionVerifier;
import ballast.internal.security.JwtDecoderLoader;
import ballast.internal.security.JwtVerifier;
import ballast.internal.security.RefreshingJwtDecoder;
import ballast.internal.security.SharedKeyFetches;
import ballast.internal.security.TokenCache;
import ballast.internal.security.TokenRefresher;
import ballast.internal.security.TokenVerifier;
import ballast.internal.settings.BadSetting;
import ballast.internal.settings.Required;
import ballast.internal.settings.SecuritySettings;
import ballast.internal.settings.Settings;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.URI;
import java.net.URLEncoder;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.security.autoconfigure.ReactiveUserDetailsServiceAutoConfiguration;
import org.springframework.boot.security.oauth2.server.resource.autoconfigure.ConditionalOnIssuerLocationJwtDecoder;
import org.springframework.boot.security.oauth2.server.resource.autoconfigure.ConditionalOnJwkSetUriJwtDecoder;
import org.springframework.boot.security.oauth2.server.resource.autoconfigure.OAuth2ResourceServerProperties;
import org.springframework.boot.security.oauth2.server.resource.autoconfigure.reactive.JwkSetUriReactiveJwtDecoderBuilderCustomizer;
import org.springframework.boot.security.oauth2.server.resource.autoconfigure.reactive.ReactiveOAuth2ResourceServerAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.security.oauth2.core.OAuth2TokenValidator;
import org.springframework.security.oauth2.jose.jws.SignatureAlgorithm;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.jwt.NimbusReactiveJwtDecoder;
import org.springframework.security.oauth2.jwt.NimbusReactiveJwtDecoder.JwkSetUriReactiveJwtDecoderBuilder;
import org.springframework.security.oauth2.jwt.ReactiveJwtDecoder;
import org.springframework.security.oauth2.server.resource.authentication.JwtAuthenticationConverter;
import org.springframework.security.oauth2.server.resource.authentication.ReactiveJwtAuthenticationConverter;
import org.springframework.security.oauth2.server.resource.authentication.ReactiveJwtAuthenticationConverterAdapter;
import org.springframework.security.oauth2.server.resource.introspection.ReactiveOpaqueTokenAuthenticationConverter;
import org.springframework.security.oauth2.server.resource.introspection.ReactiveOpaqueTokenIntrospector;
import org.springframework.util.StringUtils;
import org.springframework.web.reactive.function.client.WebClient;

/** Chooses how tokens are checked: as JWTs where there is a decoder or its settings, or else by introspection. */
@AutoConfiguration(
        before = {ReactiveOAuth2ResourceServerAutoConfiguration.class, ReactiveUserDetailsServiceAutoConfiguration.class
        })
public final class BallastTokenAutoConfiguration {

    private static final Logger log = LoggerFactory.getLogger(BallastTokenAutoConfiguration.class);

    private static final String JWT = "spring.security.oauth2.resourceserver.jwt.";
    private static final String OPAQUE = "spring.security.oauth2.resourceserver.opaquetoken.";

    private final UpstreamClients upstreams;
    private final SecuritySettings settings;
    private final Required required;
    private final OAuth2ResourceServerProperties.Jwt jwt;
    private final OAuth2ResourceServerProperties.Opaquetoken opaque;
    private final ObjectProvider<JwkSetUriReactiveJwtDecoderBuilderCustomizer> customizers;
    private final ObjectProvider<OAuth2TokenValidator<Jwt>> validators;

    BallastTokenAutoConfiguration(
            UpstreamClients upstreams,
            Settings settings,
            Required required,
            OAuth2ResourceServerProperties spring,
            ObjectProvider<JwkSetUriReactiveJwtDecoderBuilderCustomizer> customizers,
            ObjectProvider<OAuth2TokenValidator<Jwt>> validators) {
        this.upstreams = upstreams;
        this.settings = settings.security();
        this.required = required;
        this.jwt = spring.getJwt();
        this.opaque = spring.getOpaquetoken();
        this.customizers = customizers;
        this.validators = validators;
    }

    @Bean
    TokenCache ballastTokens(ApplicationContext beans, MeterRegistry registry) {
        ReactiveJwtDecoder decoder =
                beans.getBeanProvider(ReactiveJwtDecoder.class).getIfAvailable();
        log.info("Tokens are checked {}", decoder == null ? "by introspection" : "as JWTs");
        TokenVerifier verifier = decoder == null ? introspectionVerifier(beans) : jwtVerifier(decoder, beans);
        return new TokenCache(verifier, settings, InstantSource.system(), registry);
    }

    @Bean(initMethod = "start")
    TokenRefresher ballastTokenRefresher(TokenCache tokens) {
        return new TokenRefresher(tokens, settings.tokenTtl(), InstantSource.system());
    }

    /** Lazy, since a service that takes JWTs has none of its settings. */
    @Bean
    @Lazy
    @ConditionalOnMissingBean
    ReactiveOpaqueTokenIntrospector identityIntrospector() {
        return opaque.getIntrospectionUri() == null
                ? introspector(
                        upstreams.url(IDENTITY),
                        required.text("ballast.security.client-id", settings.clientId()),
                        required.text("ballast.security.client-secret", settings.clientSecret()))
                : introspector(
                        required.url(OPAQUE + "introspection-uri", opaque.getIntrospectionUri(), "http"),
                        required.text(OPAQUE + "client-id", opaque.getClientId()),
                        required.text(OPAQUE + "client-secret", opaque.getClientSecret()));
    }

    @Bean
    @ConditionalOnMissingBean
    @ConditionalOnJwkSetUriJwtDecoder
    ReactiveJwtDecoder keySetJwtDecoder() {
        var builder = NimbusReactiveJwtDecoder.withJwkSetUri(required.text(JWT + "jwk-set-uri", jwt.getJwkSetUri()));
        for (String name : jwt.getJwsAlgorithms()) {
            SignatureAlgorithm algorithm = SignatureAlgorithm.from(name);
            if (algorithm == null) {
                throw new BadSetting("%sjws-algorithms has %s, which is not one of %s."
                        .formatted(JWT, name, List.of(SignatureAlgorithm.values())));
            }
            builder.jwsAlgorithm(algorithm);
        }
        return decoder(builder);
    }

    @Bean
    @ConditionalOnMissingBean
    @ConditionalOnIssuerLocationJwtDecoder
    ReactiveJwtDecoder discoveredJwtDecoder() {
        return decoder(NimbusReactiveJwtDecoder.withIssuerLocation(issuer()));
    }

    private ReactiveJwtDecoder decoder(JwkSetUriReactiveJwtDecoderBuilder builder) {
        builder.webClient(
                upstreams.builder(IDENTITY, true).filter(new SharedKeyFetches()).build());
        customizers.orderedStream().forEach(customizer -> customizer.customize(builder));
        var loader = new JwtDecoderLoader(
                builder, issuer(), jwtRule(), validators.orderedStream().toList());
        return new RefreshingJwtDecoder(loader.load(), settings, InstantSource.system());
    }

    private TokenVerifier jwtVerifier(ReactiveJwtDecoder decoder, ApplicationContext beans) {
        var converter =
                beans.getBeanProvider(ReactiveJwtAuthenticationConverter.class).getIfAvailable();
        return new JwtVerifier(
                decoder,
                converter != null
                        ? converter
                        : new ReactiveJwtAuthenticationConverterAdapter(new JwtAuthenticationConverter()),
                issuer(),
                jwtRule());
    }

    private String issuer() {
        return required.text(JWT + "issuer-uri", jwt.getIssuerUri());
    }

    /** There is no default: unlike an introspection endpoint, a JWT's issuer knows no name of this service. */
    private AccessTokenRule jwtRule() {
        List<String> ours = settings.audiences();
        List<String> audiences = jwt.getAudiences().isEmpty() ? ours : jwt.getAudiences();
        required.text(JWT + "audiences", String.join(",", audiences));
        if (!ours.isEmpty() && !Set.copyOf(ours).equals(Set.copyOf(audiences))) {
            throw new BadSetting("ballast.security.audiences and " + JWT + "audiences differ. Set only one.");
        }
        return new AccessTokenRule(audiences, true);
    }

    private TokenVerifier introspectionVerifier(ApplicationContext beans) {
        String clientId = opaque.getIntrospectionUri() == null ? settings.clientId() : opaque.getClientId();
        List<String> audiences = settings.audiences().isEmpty()
                ? Stream.of(clientId, beans.getEnvironment().getProperty("spring.application.name"))
                        .filter(StringUtils::hasText)
                        .distinct()
                        .toList()
                : settings.audiences();
        return new IntrospectionVerifier(
                beans.getBean(ReactiveOpaqueTokenIntrospector.class),
                beans.getBeanProvider(ReactiveOpaqueTokenAuthenticationConverter.class)
                        .getIfAvailable(),
                new AccessTokenRule(audiences, false),
                beans.getBean(LoadShedder.Factory.class)
                        .create(Priority.NORMAL, "The identity service has more tokens to check than it can."));
    }

    private IntrospectionClient introspector(URI endpoint, String id, String secret) {
        // RFC 6749 form-encodes both before they go into the Basic header.
        WebClient client = upstreams
                .builder(IDENTITY, true)
                .defaultHeaders(
                        headers -> headers.setBasicAuth(URLEncoder.encode(id, UTF_8), URLEncoder.encode(secret, UTF_8)))
                .build();
        return new IntrospectionClient(client, endpoint);
    }
}
