package ballast.internal.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ballast.testing.stubs.Identity;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.source.ImmutableJWKSet;
import com.nimbusds.jose.jwk.source.JWKSource;
import com.nimbusds.jose.proc.SecurityContext;
import jakarta.servlet.Filter;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.servlets.DefaultServlet;
import org.apache.catalina.startup.Tomcat;
import org.apache.catalina.webresources.TomcatURLStreamHandlerFactory;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpHeaders;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.config.annotation.web.configuration.OAuth2AuthorizationServerConfiguration;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.crypto.password.PasswordEncoder;
import org.springframework.security.oauth2.core.AuthorizationGrantType;
import org.springframework.security.oauth2.core.ClientAuthenticationMethod;
import org.springframework.security.oauth2.jwt.JwtDecoder;
import org.springframework.security.oauth2.server.authorization.client.InMemoryRegisteredClientRepository;
import org.springframework.security.oauth2.server.authorization.client.RegisteredClient;
import org.springframework.security.oauth2.server.authorization.client.RegisteredClientRepository;
import org.springframework.security.oauth2.server.authorization.settings.AuthorizationServerSettings;
import org.springframework.security.oauth2.server.authorization.settings.ClientSettings;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;
import tools.jackson.databind.JsonNode;

/**
 * Spring Authorization Server, with the user "ada" and the clients "service" and "other". It runs on bare Tomcat:
 * Boot's starters for it would turn every application under test into a servlet application.
 */
final class AuthorizationServer implements AutoCloseable {

    private static final String REDIRECT = "http://127.0.0.1/callback";

    private final AnnotationConfigApplicationContext beans = new AnnotationConfigApplicationContext(Beans.class);
    private final Tomcat tomcat = new Tomcat();

    AuthorizationServer(Path directory) throws LifecycleException {
        TomcatURLStreamHandlerFactory.disable();
        tomcat.setBaseDir(directory.toString());
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Context root = tomcat.addContext("", directory.toString());
        root.addServletContainerInitializer(
                (classes, servlets) -> {
                    servlets.addServlet("default", new DefaultServlet()).addMapping("/");
                    servlets.addFilter("security", beans.getBean("springSecurityFilterChain", Filter.class))
                            .addMappingForUrlPatterns(null, false, "/*");
                },
                null);
        tomcat.start();
    }

    String url() {
        return "http://127.0.0.1:" + tomcat.getConnector().getLocalPort();
    }

    /** An authorization code for ada. */
    String authorize() throws IOException, InterruptedException {
        String session = OAuthClient.send(OAuthClient.form(url() + "/login", "username=ada&password=" + secret("ada")))
                .headers()
                .firstValue("Set-Cookie")
                .orElseThrow()
                .replaceAll(";.*", "");
        URI authorize = URI.create(url() + "/oauth2/authorize?response_type=code&client_id=service"
                + "&scope=openid%20read&redirect_uri=" + REDIRECT);
        String location = OAuthClient.send(HttpRequest.newBuilder(authorize).header("Cookie", session))
                .headers()
                .firstValue("Location")
                .orElseThrow();
        assertThat(location).startsWith(REDIRECT + "?code=");
        return location.substring(location.indexOf('=') + 1);
    }

    /** Ada's access, ID and refresh tokens. */
    JsonNode signIn() throws IOException, InterruptedException {
        return post(
                "service", "token", "grant_type=authorization_code&redirect_uri=" + REDIRECT + "&code=" + authorize());
    }

    JsonNode post(String client, String endpoint, String form) throws IOException, InterruptedException {
        return OAuthClient.post(url() + "/oauth2/" + endpoint, form, "Authorization", basic(client));
    }

    private static String basic(String name) {
        return "Basic " + HttpHeaders.encodeBasicAuth(name, secret(name), UTF_8);
    }

    private static String secret(String name) {
        return name.equals(Identity.CLIENT_ID) ? Identity.CLIENT_SECRET : name;
    }

    @Override
    public void close() throws LifecycleException {
        tomcat.stop();
        tomcat.destroy();
        beans.close();
    }

    @EnableWebSecurity
    static class Beans {

        @Bean
        SecurityFilterChain endpoints(HttpSecurity http) {
            return http.oauth2AuthorizationServer(server -> server.oidc(Customizer.withDefaults()))
                    .authorizeHttpRequests(rules -> rules.anyRequest().authenticated())
                    .formLogin(Customizer.withDefaults())
                    .csrf(csrf -> csrf.ignoringRequestMatchers("/login"))
                    .build();
        }

        @Bean
        UserDetailsService users() {
            return new InMemoryUserDetailsManager(
                    User.withUsername("ada").password(secret("ada")).build());
        }

        @Bean
        RegisteredClientRepository clients() {
            return new InMemoryRegisteredClientRepository(client("service"), client("other"));
        }

        @Bean
        JWKSource<SecurityContext> keys() {
            return new ImmutableJWKSet<>(new JWKSet(KeyServer.key("a")));
        }

        @Bean
        JwtDecoder decoder(JWKSource<SecurityContext> keys) {
            return OAuth2AuthorizationServerConfiguration.jwtDecoder(keys);
        }

        @Bean
        AuthorizationServerSettings settings() {
            return AuthorizationServerSettings.builder().build();
        }

        /** Its default would hash each secret with bcrypt after its first use, which is slow on purpose. */
        @Bean
        @SuppressWarnings("deprecation")
        PasswordEncoder passwords() {
            return org.springframework.security.crypto.password.NoOpPasswordEncoder.getInstance();
        }

        private static RegisteredClient client(String id) {
            return RegisteredClient.withId(id)
                    .clientId(id)
                    .clientSecret(secret(id))
                    .clientAuthenticationMethod(ClientAuthenticationMethod.CLIENT_SECRET_BASIC)
                    .authorizationGrantType(AuthorizationGrantType.AUTHORIZATION_CODE)
                    .authorizationGrantType(AuthorizationGrantType.REFRESH_TOKEN)
                    .authorizationGrantType(AuthorizationGrantType.CLIENT_CREDENTIALS)
                    .redirectUri(REDIRECT)
                    .scope("openid")
                    .scope("read")
                    .clientSettings(
                            ClientSettings.builder().requireProofKey(false).build())
                    .build();
        }
    }
}
