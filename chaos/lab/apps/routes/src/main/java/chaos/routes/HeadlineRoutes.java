package chaos.routes;

import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A common shape of service: ask another service, make one 50 ms blocking call, and read the cache. */
@RestController
class HeadlineRoutes {

    private final OtherUpstreamRoute identity;
    private final PeopleRoutes people;

    HeadlineRoutes(OtherUpstreamRoute identity, PeopleRoutes people) {
        this.identity = identity;
        this.people = people;
    }

    @GetMapping("/mistakes/headline")
    Mono<Person> onRequestThread() {
        // In this order, since after the cache the call would block Lettuce's one thread, which is worse still.
        return identity.person().flatMap(HeadlineRoutes::blockingCall).then(people.person("7"));
    }

    @GetMapping("/work/headline")
    Mono<Person> offloaded() {
        return identity.person()
                .flatMap(person -> blockingCall(person).subscribeOn(Schedulers.boundedElastic()))
                .then(people.person("7"));
    }

    private static Mono<Person> blockingCall(Person person) {
        return Mono.fromCallable(() -> {
            Thread.sleep(50);
            return person;
        });
    }
}
