package chaos.routes;

import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

/** Server-sent events: one at once, and then none until the feed is told to flood. */
@RestController
class EventRoutes {

    private static final Person PERSON = new Person("7", "Ada", "Example", 36);
    private static final Person LARGE = new Person("7", "a".repeat(30_000), "Example", 36);

    private final Sinks.Empty<Person> quiet = Sinks.empty();
    private final WebClient other;

    EventRoutes(@Qualifier("other") WebClient other) {
        this.other = other;
    }

    @GetMapping(path = "/work/events", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<Person> events() {
        return Flux.just(PERSON).concatWith(Flux.never());
    }

    @GetMapping(path = "/work/events/later", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<Person> later() {
        return Flux.just(PERSON)
                .concatWith(quiet.asMono())
                .concatWith(Flux.just(LARGE).repeat());
    }

    @PostMapping("/work/events/flood")
    void flood() {
        quiet.tryEmitEmpty();
    }

    /** From another instance, at {@code OTHER_URL}. */
    @GetMapping(path = "/work/events/relayed", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<Person> relayed(@RequestHeader(HttpHeaders.AUTHORIZATION) String token) {
        return other.get()
                .uri("/work/events")
                .header(HttpHeaders.AUTHORIZATION, token)
                .accept(MediaType.TEXT_EVENT_STREAM)
                .retrieve()
                .bodyToFlux(Person.class);
    }
}
