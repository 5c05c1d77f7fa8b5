package chaos.rig;

import ballast.testing.stubs.Child;
import chaos.traffic.Answer;
import chaos.traffic.Call;
import chaos.traffic.Client;
import chaos.traffic.Endpoint;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import tools.jackson.databind.json.JsonMapper;

/** One build running in its own JVM. */
public final class Instance extends Endpoint implements AutoCloseable {

    /** @param directMb what Netty's allocator holds, which is where leaked buffers stay */
    public record Vitals(double heapMb, double directMb, int threads, int descriptors) {}

    /** What a load balancer typically allows a health check. */
    private static final Duration PROBE_LIMIT = Duration.ofSeconds(5);

    private static final Duration START_LIMIT = Duration.ofMinutes(2);

    private final Endpoint management;
    private final Endpoint vitals;
    private final Client client;
    private final Child child;
    private final Log log;

    Instance(ProcessBuilder process, Path logFile, Client client) {
        super(port(process, "SERVER_PORT"));
        this.management = new Endpoint(port(process, "MANAGEMENT_SERVER_PORT"));
        this.vitals = new Endpoint(port(process, "VITALS_PORT"));
        this.client = client;
        this.child = Child.start(process);
        this.log = new Log(child.process().getInputStream(), logFile);
    }

    private static int port(ProcessBuilder process, String variable) {
        return Integer.parseInt(process.environment().getOrDefault(variable, ""));
    }

    public Instance awaitReady() {
        // Checks the log first, so that another process on this port is not mistaken for the instance.
        if (!child.await(
                START_LIMIT,
                () -> log.has("Started ") && client.send(readiness()).served())) {
            throw new IllegalStateException("The service did not become ready. Its log is " + log.file());
        }
        return this;
    }

    /** Waits for readiness, then uses each read route, so that a fault meets loaded classes and open connections. */
    public Instance warmUp() {
        awaitReady();
        for (String path : List.of("/v1/me", "/v1/people/warm-up", "/v1/people/warm-up/contacts")) {
            int[] served = {0};
            if (!child.await(
                    Duration.ofSeconds(30), () -> client.send(get(path)).served() && ++served[0] == 3)) {
                throw new IllegalStateException(path + " fails before any fault: " + client.send(get(path)));
            }
        }
        return this;
    }

    public Endpoint management() {
        return management;
    }

    /** A health check as a balancer makes it: on a new connection, with a 5 s limit. */
    public Call readiness() {
        return probe("readiness");
    }

    public Call liveness() {
        return probe("liveness");
    }

    private Call probe(String name) {
        return management
                .anonymous("/actuator/health/" + name)
                .onNewConnection()
                .within(PROBE_LIMIT);
    }

    public Metrics metrics() {
        return Metrics.parse(read(management.anonymous("/actuator/prometheus")));
    }

    /** Answered even while the service is stuck. Only the fixture builds have these. */
    public Vitals vitals() {
        return JsonMapper.shared().readValue(read(vitals.anonymous("/")), Vitals.class);
    }

    /** Runs a full collection first, which pauses the service. */
    public Vitals vitalsAfterGc() {
        return JsonMapper.shared().readValue(read(vitals.anonymous("/after-gc")), Vitals.class);
    }

    /** The mean speed of a request loop's CPU since the last call. Always 1 without {@code speedometer=true}. */
    public double cpuSpeed() {
        return Double.parseDouble(read(vitals.anonymous("/speed")));
    }

    /** User and system, of all threads. */
    public Duration cpuTime() {
        return child.process().info().totalCpuDuration().orElseThrow();
    }

    public double residentMb() {
        String kilobytes = Child.output(
                List.of("ps", "-o", "rss=", "-p", "" + child.process().pid()), Duration.ofSeconds(10));
        return Double.parseDouble(kilobytes) / 1024;
    }

    private String read(Call call) {
        Answer answer = client.send(call.onNewConnection());
        if (!answer.served()) {
            throw new IllegalStateException("Cannot read " + call.url() + ": " + answer.status() + " " + answer.body());
        }
        return answer.body();
    }

    public Log log() {
        return log;
    }

    /** For signals, and to wait for the exit. */
    public Child child() {
        return child;
    }

    @Override
    public void close() {
        log.resumeReading();
        child.close();
    }
}
