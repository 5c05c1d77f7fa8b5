package chaos.routes;

import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** Two calls to one upstream at once, one of them through the cache. If either fails, the other is cancelled. */
@RestController
class ExportRoute {

    record Export(Person person, List<Person> contacts) {}

    private final PeopleRoutes people;

    ExportRoute(PeopleRoutes people) {
        this.people = people;
    }

    @GetMapping("/work/export/{id}")
    Mono<Export> export(@PathVariable String id) {
        return Mono.zip(people.person(id), people.contacts(id), Export::new);
    }
}
