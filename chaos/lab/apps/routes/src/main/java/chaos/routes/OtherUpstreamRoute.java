package chaos.routes;

import java.util.List;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Reads from a second upstream, at {@code OTHER_URL}, to show whether one upstream's trouble reaches another. */
@RestController
class OtherUpstreamRoute {

    private final WebClient other;

    OtherUpstreamRoute(@Qualifier("other") WebClient other) {
        this.other = other;
    }

    /** Decodes a list piece by piece, as it arrives. */
    @GetMapping("/work/contact-count")
    Mono<Long> contactCount() {
        return other.get()
                .uri("/people/7/contacts")
                .retrieve()
                .bodyToFlux(Person.class)
                .count();
    }

    @GetMapping("/work/merged")
    Mono<List<Person>> mergedWithLocalItems(@RequestParam boolean hop, @RequestParam boolean log) {
        Flux<Person> remote = other.get().uri("/people/7/contacts").retrieve().bodyToFlux(Person.class);
        Flux<Person> local = Flux.range(0, 10).map(n -> new Person("local" + n, "Ada", "Example", 36));
        Flux<Person> merged = local.mergeWith(hop ? remote.publishOn(Schedulers.boundedElastic()) : remote);
        return (log ? merged.log() : merged).collectList();
    }

    @GetMapping("/work/other")
    Mono<Person> person() {
        return other.get().uri("/people/7").retrieve().bodyToMono(Person.class);
    }
}
