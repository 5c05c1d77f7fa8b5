package chaos.routes;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.ThreadLocalRandom;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Work that costs a stated amount of CPU, however busy the machine is. */
@RestController
class ComputeRoutes {

    @GetMapping("/work/compute-inline")
    long onRequestThread(@RequestParam long millis) {
        return compute(millis);
    }

    @GetMapping("/work/compute")
    Mono<Long> offloaded(@RequestParam long millis) {
        return Mono.fromCallable(() -> compute(millis)).subscribeOn(Schedulers.parallel());
    }

    private static long compute(long millis) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long end = threads.getCurrentThreadCpuTime() + MILLISECONDS.toNanos(millis);
        long result = 0;
        while (threads.getCurrentThreadCpuTime() < end) {
            result += ThreadLocalRandom.current().longs(1000).sum();
        }
        return result;
    }
}
