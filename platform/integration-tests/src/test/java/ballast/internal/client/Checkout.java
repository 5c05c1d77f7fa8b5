package ballast.internal.client;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.mockito.Mockito;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.MediaType;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.oauth2.client.annotation.ClientRegistrationId;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.service.annotation.GetExchange;
import org.springframework.web.service.registry.HttpServiceGroup.ClientType;
import org.springframework.web.service.registry.ImportHttpServices;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClient;

/** An application that knows nothing of Ballast. */
@SpringBootConfiguration
@EnableAutoConfiguration
@ImportHttpServices(group = "people", types = Checkout.People.class, clientType = ClientType.WEB_CLIENT)
@Import(Checkout.Routes.class)
class Checkout {

    record Person(String id) {}

    interface People {
        @GetExchange("/people/{id}")
        Mono<Person> find(@PathVariable String id);

        @GetExchange("/people/{id}")
        @ClientRegistrationId("shop")
        Mono<Person> findAsShop(@PathVariable String id);
    }

    @Bean
    Customizer<ServerHttpSecurity.AuthorizeExchangeSpec> access() {
        return rules -> rules.pathMatchers("/**").authenticated();
    }

    @Bean
    WebClient fromBoot(WebClient.Builder builder) {
        return builder.build();
    }

    @Bean
    WebClient withOwnConnector(WebClient.Builder builder) {
        HttpClient client = HttpClient.create()
                .responseTimeout(Duration.ofMillis(700))
                .headers(headers -> headers.set("X-Own", "kept"));
        return builder.clientConnector(new ReactorClientHttpConnector(client)).build();
    }

    @Bean
    WebClient created() {
        return WebClient.create();
    }

    @Bean
    WebClient mocked() {
        return Mockito.mock(WebClient.class);
    }

    @RestController
    static class Routes {
        private final Map<String, WebClient> clients;
        private final WebClient client;

        Routes(Map<String, WebClient> clients) {
            this.clients = clients;
            client = clients.get("fromBoot");
        }

        @GetMapping("/via/{name}")
        Mono<Person> via(@PathVariable String name, @RequestParam URI url) {
            return clients.get(name).get().uri(url).retrieve().bodyToMono(Person.class);
        }

        /** Polls, since BlockHound would stop a real wait. */
        @GetMapping("/wait")
        Person waitFor(@RequestParam URI url) {
            CompletableFuture<Person> call = via("created", url).toFuture();
            long limit = System.nanoTime() + Duration.ofSeconds(4).toNanos();
            while (!call.isDone() && System.nanoTime() < limit) {
                var _ = Math.random();
            }
            return call.resultNow();
        }

        @GetMapping(path = "/chat", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
        Flux<String> chat(@RequestParam URI url) {
            return client.post().uri(url).retrieve().bodyToFlux(String.class);
        }

        @GetMapping("/answer")
        Mono<List<String>> answer(@RequestParam URI url) {
            return client.post()
                    .uri(url)
                    .accept(MediaType.TEXT_EVENT_STREAM)
                    .retrieve()
                    .bodyToFlux(String.class)
                    .collectList();
        }

        @PostMapping("/upload")
        Mono<String> upload(@RequestParam URI url, @RequestBody Flux<DataBuffer> body) {
            return client.post()
                    .uri(url)
                    .body(body, DataBuffer.class)
                    .retrieve()
                    .bodyToMono(String.class);
        }
    }
}
