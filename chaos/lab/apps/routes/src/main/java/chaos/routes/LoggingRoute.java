package chaos.routes;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Logs at each place where a request changes thread, or shares one with other requests. */
@RestController
class LoggingRoute {

    private static final Logger log = LoggerFactory.getLogger(LoggingRoute.class);

    private final PeopleRoutes people;

    LoggingRoute(PeopleRoutes people) {
        this.people = people;
    }

    @GetMapping("/work/logged/{id}")
    Mono<Person> logged(@PathVariable String id) {
        log.info("step=handler id={}", id);
        return people.contacts(id)
                .doOnNext(_ -> log.info("step=upstream id={}", id))
                // One key for all, so that requests share a load and a Redis connection.
                .then(people.person("shared"))
                .doOnNext(_ -> log.info("step=cache id={}", id))
                .publishOn(Schedulers.boundedElastic())
                .doOnNext(_ -> log.info("step=blocking id={}", id))
                .publishOn(Schedulers.parallel())
                .doOnNext(_ -> log.info("step=cpu id={}", id));
    }
}
