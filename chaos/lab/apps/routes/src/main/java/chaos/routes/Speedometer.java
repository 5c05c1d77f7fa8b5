package chaos.routes;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.channel.EventLoop;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.DoubleSummaryStatistics;
import java.util.stream.IntStream;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.http.client.ReactorResourceFactory;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

/**
 * How fast the CPU under a request loop is. On a shared VM that changes twofold within seconds, and differently for each
 * core, so two throughputs compare only after each is divided by it. Takes about 1% of the loop.
 */
@Component
@ConditionalOnBooleanProperty("speedometer")
class Speedometer {
    private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    private final Person[] people = IntStream.range(0, 500)
            .mapToObj(n -> new Person("c" + n, "Ada", "Example", n))
            .toArray(Person[]::new);
    private DoubleSummaryStatistics speeds = new DoubleSummaryStatistics();

    Speedometer(ReactorResourceFactory resources) {
        EventLoop loop = resources.getLoopResources().onServer(true).next();
        var _ = loop.scheduleAtFixedRate(this::sample, 0, 50, MILLISECONDS);
    }

    /** In CPU time, so that neither a collection nor another thread can pass for a slow machine. */
    private synchronized void sample() {
        long start = threads.getCurrentThreadCpuTime();
        JsonMapper.shared().readValue(JsonMapper.shared().writeValueAsBytes(people), Person[].class);
        speeds.accept(1e9 / (threads.getCurrentThreadCpuTime() - start));
    }

    /** Jobs a second, as the mean since the last call. */
    synchronized double read() {
        double mean = speeds.getAverage();
        speeds = new DoubleSummaryStatistics();
        return mean;
    }
}
