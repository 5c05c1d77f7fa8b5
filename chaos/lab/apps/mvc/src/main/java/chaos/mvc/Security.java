package chaos.mvc;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.http.HttpMethod;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.authentication.AuthenticationProvider;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.core.Authentication;
import org.springframework.security.oauth2.jwt.JwtDecoder;
import org.springframework.security.oauth2.server.resource.authentication.BearerTokenAuthenticationToken;
import org.springframework.security.oauth2.server.resource.authentication.JwtAuthenticationProvider;
import org.springframework.security.oauth2.server.resource.authentication.OpaqueTokenAuthenticationProvider;
import org.springframework.security.oauth2.server.resource.introspection.SpringOpaqueTokenIntrospector;
import org.springframework.security.web.SecurityFilterChain;

@Configuration(proxyBeanMethods = false)
class Security {

    @Bean
    SecurityFilterChain chain(HttpSecurity http, AuthenticationManager tokens, Environment environment) {
        if (environment.matchesProfiles("tuned")) {
            http.csrf(AbstractHttpConfigurer::disable)
                    .headers(headers -> headers.defaultsDisabled().addHeaderWriter((_, response) -> {
                        response.setHeader("Cache-Control", "no-store");
                        response.setHeader("X-Content-Type-Options", "nosniff");
                        response.setHeader("X-Frame-Options", "DENY");
                        response.setHeader("Referrer-Policy", "no-referrer");
                    }))
                    .logout(AbstractHttpConfigurer::disable)
                    .requestCache(AbstractHttpConfigurer::disable)
                    .sessionManagement(AbstractHttpConfigurer::disable);
        }
        return http.authorizeHttpRequests(rules -> {
                    rules.requestMatchers("/v1/me", "/work/**").authenticated();
                    rules.requestMatchers(HttpMethod.GET, "/v1/people/**").hasAuthority("SCOPE_people:read");
                    rules.requestMatchers("/v1/people/**").hasAuthority("SCOPE_people:write");
                    rules.requestMatchers("/actuator/**", "/error").permitAll();
                })
                .oauth2ResourceServer(server -> server.authenticationManagerResolver(_ -> tokens))
                .build();
    }

    /** Caches tokens of either kind for as long as Ballast does. */
    @Bean
    AuthenticationManager tokens(ObjectProvider<JwtDecoder> decoder, Environment environment) {
        JwtDecoder jwt = decoder.getIfAvailable();
        AuthenticationProvider checker = jwt != null
                ? new JwtAuthenticationProvider(jwt)
                : new OpaqueTokenAuthenticationProvider(SpringOpaqueTokenIntrospector.withIntrospectionUri(
                                environment.getRequiredProperty("IDENTITY_URL"))
                        .clientId(environment.getRequiredProperty("IDENTITY_CLIENT_ID"))
                        .clientSecret(environment.getRequiredProperty("IDENTITY_CLIENT_SECRET"))
                        .build());
        Cache<String, Authentication> known = Caffeine.newBuilder()
                .expireAfterWrite(Duration.ofSeconds(30))
                .maximumSize(10_000)
                .build();
        return bearer -> known.get(
                ((BearerTokenAuthenticationToken) bearer).getToken(),
                _ -> requireNonNull(checker.authenticate(bearer)));
    }
}
