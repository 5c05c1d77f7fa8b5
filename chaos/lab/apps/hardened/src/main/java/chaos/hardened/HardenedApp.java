package chaos.hardened;

import ballast.Cache;
import ballast.Caches;
import ballast.Upstreams;
import chaos.routes.Person;
import chaos.routes.PersonCache;
import java.util.function.Supplier;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Profile;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;

@SpringBootApplication(scanBasePackages = {"chaos.hardened", "chaos.routes"})
public class HardenedApp {

    public static void main(String[] args) {
        SpringApplication.run(HardenedApp.class, args);
    }

    @Bean
    @Profile("!without-resilience")
    WebClient directory(Upstreams upstreams) {
        return upstreams.webClient("directory");
    }

    @Bean
    WebClient other(Upstreams upstreams) {
        return upstreams.webClient("other");
    }

    @Bean
    PersonCache personCache(Caches caches) {
        Cache<Person> cache = caches.create("people", 1, Person.class);
        return new PersonCache() {
            @Override
            public Mono<Person> read(String id, Supplier<Mono<Person>> source) {
                return cache.read(id, source);
            }

            @Override
            public Mono<Person> write(String id, Mono<Person> change) {
                return cache.write(id, change);
            }
        };
    }
}
