package chaos.routes;

import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A blocking call, as JDBC or an old SDK makes it. Both routes answer with the thread that made it. */
@RestController
class BlockingRoutes {

    @GetMapping("/mistakes/block")
    String onRequestThread(@RequestParam long millis) throws InterruptedException {
        return blockingCall(millis);
    }

    @GetMapping("/work/block")
    Mono<String> offloaded(@RequestParam long millis) {
        return Mono.fromCallable(() -> blockingCall(millis)).subscribeOn(Schedulers.boundedElastic());
    }

    private static String blockingCall(long millis) throws InterruptedException {
        Thread.sleep(millis);
        return Thread.currentThread().getName();
    }
}
