package chaos.routes;

import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;

/** Small mistakes that pass review. */
@RestController
@RequestMapping("/mistakes")
class MistakeRoutes {

    private final WebClient directory;

    MistakeRoutes(@Qualifier("directory") WebClient directory) {
        this.directory = directory;
    }

    @GetMapping("/concatenated/{id}")
    Mono<Person> concatenatedUri(@PathVariable String id) {
        return directory.get().uri("/people/" + id).retrieve().bodyToMono(Person.class);
    }

    @GetMapping("/retries")
    Mono<Person> plainRetries() {
        return directory
                .get()
                .uri("/people/7")
                .retrieve()
                .bodyToMono(Person.class)
                .retry(3);
    }

    @GetMapping("/bug")
    String bug() {
        throw new IllegalStateException("A bug, which is logged with its stack");
    }
}
