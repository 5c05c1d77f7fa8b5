package chaos.mvc;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.http.client.HttpComponentsClientHttpRequestFactoryBuilder;
import org.springframework.boot.http.client.autoconfigure.ClientHttpRequestFactoryBuilderCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Profile;
import org.springframework.security.config.observation.SecurityObservationSettings;

@SpringBootApplication
public class MvcApp {

    public static void main(String[] args) {
        SpringApplication.run(MvcApp.class, args);
    }

    /** Apache's default of five connections to a host would be the bottleneck. */
    @Bean
    ClientHttpRequestFactoryBuilderCustomizer<HttpComponentsClientHttpRequestFactoryBuilder> enoughConnections() {
        return client -> client.withConnectionManagerCustomizer(
                pool -> pool.setMaxConnPerRoute(4096).setMaxConnTotal(4096));
    }

    /** Those of Ballast's savings that MVC can take by a setting. */
    @Bean
    @Profile("tuned")
    SecurityObservationSettings noSecurityObservations() {
        return SecurityObservationSettings.noObservations();
    }
}
