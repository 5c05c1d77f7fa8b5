package chaos.bench;

import ballast.testing.stubs.Fault;
import chaos.report.Table;
import chaos.rig.Build;
import chaos.traffic.Answer;
import chaos.traffic.Answers;
import chaos.traffic.Call;
import chaos.traffic.Time;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Three well-known threading experiments, on today's stack. */
final class Models implements Benchmark {

    private static final List<Integer> USERS = List.of(1000, 3000, 6000);
    // The original made 30. Six reach the same steady state in a fifth of the time.
    private static final int CALLS_EACH = 6;

    @Override
    public void run(Cores cores, BiConsumer<String, Table> show) {
        show.accept(
                "Seconds for 300 requests from 50 clients, each merging local items with a 200 ms upstream",
                hops(cores));
        show.accept("100 users, one request thread, 100 ms of offloaded work", servers(cores));
        show.accept(
                "p90 of the served in ms, and percent failed, for users who call a 300 ms upstream 1 to 2 s apart",
                users(cores));
    }

    private static Table hops(Cores cores) {
        try (Subject subject = new Subject(Peer.STOCK, cores)) {
            BiFunction<Boolean, Boolean, Call> call =
                    (hop, log) -> subject.service().get("/work/merged?hop=" + hop + "&log=" + log);
            subject.warmUp(List.of(call.apply(false, false), call.apply(true, false)), Wrk.CONNECTIONS);
            subject.directory().fault(Fault.delay(Duration.ofMillis(200)));
            subject.users(50, 6, Duration.ZERO, call.apply(true, true));
            List<List<String>> rows =
                    new ArrayList<>(List.of(List.of("stock WebFlux", "not logging", "logging every signal")));
            for (boolean hop : new boolean[] {false, true}) {
                List<String> row = new ArrayList<>(List.of(hop ? "with publishOn" : "as it comes"));
                for (boolean log : new boolean[] {false, true}) {
                    Duration start = Time.now();
                    requireServed(subject.users(50, 6, Duration.ZERO, call.apply(hop, log)));
                    row.add(Spread.text(Time.millisSince(start) / 1000));
                }
                rows.add(row);
            }
            return new Table(rows);
        }
    }

    private static Table servers(Cores cores) {
        Peer netty = Peer.STOCK.with(
                "WebFlux on Netty",
                "-Dreactor.netty.ioWorkerCount=1",
                "-Dreactor.schedulers.defaultBoundedElasticSize=200");
        Peer tomcat = new Peer("WebFlux on Tomcat", Build.STOCK.withLibraries(Build.MVC, "tomcat"), netty.options())
                .with(
                        "WebFlux on Tomcat",
                        "server.tomcat.threads.max=1",
                        "server.tomcat.threads.min-spare=1",
                        "spring.autoconfigure.exclude=org.springframework.boot.reactor.netty.autoconfigure.NettyReactiveWebServerAutoConfiguration,"
                                + "org.springframework.boot.reactor.netty.autoconfigure.actuate.web.server.NettyReactiveManagementContextAutoConfiguration");
        try (Lineup lineup = new Lineup(
                cores,
                List.of(netty, tomcat),
                Wrk.CONNECTIONS,
                subject -> List.of(subject.service().get("/work/block?millis=1")))) {
            return lineup.table(List.of("p90 in ms", "percent CPU"), at -> {
                Subject subject = lineup.subjects().get(at);
                Duration cpu = subject.service().cpuTime();
                Duration start = Time.now();
                Answers answers =
                        subject.users(100, 50, Duration.ZERO, subject.service().get("/work/block?millis=100"));
                requireServed(answers);
                return Stream.of(
                        answers.percentile(90),
                        100 * subject.service().cpuTime().minus(cpu).toMillis() / Time.millisSince(start));
            });
        }
    }

    private static Table users(Cores cores) {
        // Tomcat's buffers for this many connections do not fit in the usual heap.
        List<Peer> peers = Stream.of(
                        Peer.MVC.with("MVC, 200 threads", "spring.threads.virtual.enabled=false"), Peer.MVC, Peer.PLAIN)
                .map(peer -> peer.with(peer.name(), "-Xms2g", "-Xmx2g"))
                .toList();
        try (Lineup lineup = new Lineup(
                cores,
                peers,
                Wrk.CONNECTIONS,
                subject -> List.of(subject.reads().get(2)))) {
            return lineup.table(
                    USERS.stream().map(users -> users + " users").toList(),
                    at -> USERS.stream().map(users -> {
                        Subject subject = lineup.subjects().get(at);
                        subject.directory().fault(Fault.delay(Duration.ofMillis(300)));
                        Answers answers = subject.users(
                                users,
                                CALLS_EACH,
                                Duration.ofSeconds(1),
                                subject.reads().get(2).within(Duration.ofSeconds(30)));
                        return "%.0f (%.1f%%)"
                                .formatted(
                                        answers.where(Answer::served).percentile(90),
                                        100.0 * answers.failed() / answers.count());
                    }));
        }
    }

    private static void requireServed(Answers answers) {
        if (answers.failed() > 0) {
            throw new IllegalStateException("Requests failed: " + answers);
        }
    }
}
