package chaos.routes;

import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpMethod;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.web.server.ServerHttpSecurity.AuthorizeExchangeSpec;

@Configuration(proxyBeanMethods = false)
class AccessRules {

    @Bean
    Customizer<AuthorizeExchangeSpec> routeAccess() {
        return rules -> {
            rules.pathMatchers("/v1/me", "/work/**", "/mistakes/**").authenticated();
            rules.pathMatchers(HttpMethod.GET, "/v1/people/**").hasAuthority("SCOPE_people:read");
            rules.pathMatchers("/v1/people/**").hasAuthority("SCOPE_people:write");
        };
    }
}
