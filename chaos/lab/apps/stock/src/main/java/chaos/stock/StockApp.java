package chaos.stock;

import chaos.routes.Dns;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.http.client.autoconfigure.reactive.ClientHttpConnectorBuilderCustomizer;
import org.springframework.boot.http.client.reactive.ReactorClientHttpConnectorBuilder;
import org.springframework.boot.jackson.autoconfigure.JsonFactoryBuilderCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.web.reactive.function.client.WebClient;
import tools.jackson.core.util.JsonRecyclerPools;

@SpringBootApplication(scanBasePackages = {"chaos.stock", "chaos.routes"})
public class StockApp {

    public static void main(String[] args) {
        SpringApplication.run(StockApp.class, args);
    }

    @Bean
    WebClient directory(WebClient.Builder builder, @Value("${DIRECTORY_URL}") String url) {
        return builder.baseUrl(url).build();
    }

    @Bean
    ClientHttpConnectorBuilderCustomizer<ReactorClientHttpConnectorBuilder> nameServer() {
        return connector -> connector.withHttpClientCustomizer(Dns::apply);
    }

    /** Jackson 2's default, for one scenario to compare with today's. */
    @Bean
    @ConditionalOnBooleanProperty("json.thread-local-pool")
    JsonFactoryBuilderCustomizer threadLocalPool() {
        return factory -> factory.recyclerPool(JsonRecyclerPools.threadLocalPool());
    }

    @Bean
    WebClient other(WebClient.Builder builder, @Value("${OTHER_URL:${DIRECTORY_URL}}") String url) {
        return builder.baseUrl(url).build();
    }
}
