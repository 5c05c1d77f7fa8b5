package chaos.stock;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.oauth2.core.OAuth2AuthenticatedPrincipal;
import org.springframework.security.oauth2.server.resource.introspection.ReactiveOpaqueTokenIntrospector;
import org.springframework.security.oauth2.server.resource.introspection.SpringReactiveOpaqueTokenIntrospector;
import org.springframework.security.web.server.SecurityWebFilterChain;
import reactor.core.publisher.Mono;

@Configuration(proxyBeanMethods = false)
class Security {

    /** Spring Security applies the routes' own rules first, from their Customizer bean. */
    @Bean
    SecurityWebFilterChain chain(ServerHttpSecurity http) {
        return http.authorizeExchange(rules -> rules.pathMatchers("/actuator/**")
                        .permitAll()
                        .anyExchange()
                        .authenticated())
                .oauth2ResourceServer(server -> server.opaqueToken(Customizer.withDefaults()))
                .build();
    }

    /** Caches tokens for as long as Ballast does, so that neither build wins by calling identity less. */
    @Bean
    ReactiveOpaqueTokenIntrospector introspector(
            @Value("${IDENTITY_URL}") String url,
            @Value("${IDENTITY_CLIENT_ID}") String clientId,
            @Value("${IDENTITY_CLIENT_SECRET}") String clientSecret) {
        ReactiveOpaqueTokenIntrospector identity = SpringReactiveOpaqueTokenIntrospector.withIntrospectionUri(url)
                .clientId(clientId)
                .clientSecret(clientSecret)
                .build();
        Cache<String, OAuth2AuthenticatedPrincipal> known = Caffeine.newBuilder()
                .expireAfterWrite(Duration.ofSeconds(30))
                .maximumSize(10_000)
                .build();
        return token -> {
            OAuth2AuthenticatedPrincipal principal = known.getIfPresent(token);
            return principal != null
                    ? Mono.just(principal)
                    : identity.introspect(token).doOnNext(found -> known.put(token, found));
        };
    }
}
