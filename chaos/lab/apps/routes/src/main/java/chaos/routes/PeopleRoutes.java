package chaos.routes;

import jakarta.validation.Valid;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Pattern;
import jakarta.validation.constraints.PositiveOrZero;
import java.util.List;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Ordinary code with no mistake in it, and no protection either. */
@RestController
@RequestMapping("/v1/people")
class PeopleRoutes {

    record Details(
            @NotBlank String firstName,
            @NotBlank String lastName,
            @PositiveOrZero int age) {}

    private static final String ID = "[A-Za-z0-9_-]{1,64}";
    private static final ParameterizedTypeReference<List<Person>> PEOPLE = new ParameterizedTypeReference<>() {};

    private final WebClient directory;
    private final PersonCache cache;

    PeopleRoutes(@Qualifier("directory") WebClient directory, PersonCache cache) {
        this.directory = directory;
        this.cache = cache;
    }

    @GetMapping("/{id}")
    Mono<Person> person(@PathVariable @Pattern(regexp = ID) String id) {
        return cache.read(
                id, () -> directory.get().uri("/people/{id}", id).retrieve().bodyToMono(Person.class));
    }

    @GetMapping(path = "/{id}/contacts", produces = MediaType.APPLICATION_JSON_VALUE)
    Mono<List<Person>> contacts(@PathVariable @Pattern(regexp = ID) String id) {
        return directory.get().uri("/people/{id}/contacts", id).retrieve().bodyToMono(PEOPLE);
    }

    @GetMapping(path = "/{id}/contacts", produces = MediaType.APPLICATION_NDJSON_VALUE)
    Flux<Person> contactStream(@PathVariable @Pattern(regexp = ID) String id) {
        return directory.get().uri("/people/{id}/contacts", id).retrieve().bodyToFlux(Person.class);
    }

    @PostMapping
    @ResponseStatus(HttpStatus.CREATED)
    Mono<Person> create(@Valid @RequestBody Details details) {
        return directory.post().uri("/people").bodyValue(details).retrieve().bodyToMono(Person.class);
    }

    @PutMapping("/{id}")
    Mono<Person> update(@PathVariable @Pattern(regexp = ID) String id, @Valid @RequestBody Details details) {
        return cache.write(
                id,
                directory
                        .put()
                        .uri("/people/{id}", id)
                        .bodyValue(details)
                        .retrieve()
                        .bodyToMono(Person.class));
    }
}
