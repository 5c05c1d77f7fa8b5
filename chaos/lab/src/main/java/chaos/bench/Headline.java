package chaos.bench;

import ballast.testing.stubs.Fault;
import chaos.report.Table;
import chaos.traffic.Answers;
import chaos.traffic.Call;
import chaos.traffic.Time;
import chaos.traffic.Traffic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** The highest rate that a service with a 10 ms upstream, Redis and a 50 ms blocking call sustains on one core. */
final class Headline implements Benchmark {

    private static final Duration STEP = Duration.ofSeconds(5);
    private static final double PRECISION = 1.05;

    @Override
    public void run(Cores cores, BiConsumer<String, Table> show) {
        Map<String, Double> rates = new LinkedHashMap<>();
        rates.put("stock, blocking on the request thread", highestRate(Peer.STOCK, "/mistakes/headline", cores));
        rates.put("stock, the popular flags and offloading", highestRate(Peer.FLAGS, "/work/headline", cores));
        rates.put("Ballast, offloading", highestRate(Peer.PLAIN, "/work/headline", cores));

        double ballast = List.copyOf(rates.values()).get(2);
        List<List<String>> rows = new ArrayList<>(List.of(List.of("build", "requests a second", "Ballast's multiple")));
        rates.forEach((name, rate) -> rows.add(List.of(name, Spread.text(rate), Spread.text(ballast / rate))));
        show.accept("The highest rate with p99 within 250 ms, no error and no failed probe", new Table(rows));
    }

    private static double highestRate(Peer peer, String path, Cores cores) {
        try (Subject subject = new Subject(peer, cores)) {
            subject.directory().fault(Fault.delay(Duration.ofMillis(10)));
            Call call = subject.service().get(path).within(Duration.ofSeconds(2));
            // A build that blocks its threads would be left with a backlog of many seconds.
            int connections = path.contains("mistakes") ? 8 : 256;
            subject.warmUp(List.of(call), connections);
            double saturated =
                    Wrk.load(subject.service(), call, connections, STEP).perSecond();

            // The harness's own client must be warm, and its connections open, before it measures a rate.
            for (int quarters = 1; quarters <= 3; quarters++) {
                subject.traffic(saturated * quarters / 4, STEP, call).await();
            }
            double held = 0;
            double missed = saturated * 1.25;
            while (sustains(subject, call, missed)) {
                held = missed;
                missed *= 1.25;
            }
            while (missed > 1 && missed > held * PRECISION) {
                double rate = held == 0 ? missed * 0.7 : (held + missed) / 2;
                // Two tries, so that one hiccup of the machine does not decide.
                if (IntStream.range(0, 2).anyMatch(_ -> sustains(subject, call, rate))) {
                    held = rate;
                } else {
                    missed = rate;
                }
            }
            return held;
        }
    }

    private static boolean sustains(Subject subject, Call call, double rate) {
        Traffic probes = subject.traffic(2, STEP, subject.service().readiness());
        Answers answers = subject.traffic(rate, STEP, call).await();
        boolean held = answers.failed() == 0 && probes.await().failed() == 0 && answers.percentile(99) <= 250;
        System.out.printf(
                "    %.0f a second: p99 %.0f ms, %d failed%n", rate, answers.percentile(99), answers.failed());
        // Lets any backlog clear, and any shedding end.
        Time.sleepUntil(Time.now().plusMillis(held ? 0 : 1500));
        subject.send(call.within(Duration.ofMinutes(1)));
        return held;
    }
}
