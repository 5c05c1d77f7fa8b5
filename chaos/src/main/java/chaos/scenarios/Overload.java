package chaos.scenarios;

import static chaos.harness.Plan.Topic.LOAD;

import chaos.harness.Plan;
import chaos.harness.Run;
import chaos.harness.Scenario;
import chaos.rig.Instance;
import chaos.standins.Fault;
import chaos.traffic.Answer;
import chaos.traffic.Answers;
import chaos.traffic.Call;
import chaos.traffic.Traffic;
import java.time.Duration;

final class Overload extends Scenario {

    /** Ballast tells overload from a burst by its lasting, and then has the backlog of that time to clear. */
    private static final Duration ONSET = seconds(3);

    @Override
    protected Plan plan() {
        return story(LOAD, """
                        Traffic jumps to 3 and then 10 times capacity, with the bottleneck in turn on the request loop,
                        in the CPU pool, at an upstream and in the JSON of large replies. Stock queues everything, so
                        almost nobody gets an answer in time. Ballast serves as many as it can, promptly, and refuses
                        the rest at once.
                        """)
                .fixedBy(
                        "ballast.overload.shedding: a gate on each loop and each route closes while its backlog keeps growing.")
                .with("-XX:ActiveProcessorCount=1")
                .scaled(
                        "Capacity is lowered so that two cores can send ten times as much: one CPU and 10 ms of work a request, an upstream that serves 100 a second, or lists of 4,000 items, which get only 3 times. The first 3 s of overload are reported, not judged.")
                .ablate("ballast.overload.shedding=false");
    }

    @Override
    protected void play(Run run) {
        overload(run, "loop", "/work/compute-inline?millis=10", "/work/compute-inline?millis=0", Fault.NONE);
        overload(run, "CPU pool", "/work/compute?millis=10", "/work/compute?millis=0", Fault.NONE);
        overload(run, "upstream", "/work/other", "/work/other", Fault.queue(4, millis(40)));
        largeReplies(run);
    }

    /** Making and reading these replies takes the harness a good share of the cores, so the bounds are wider. */
    private static void largeReplies(Run run) {
        run.directory().contacts("many", 4000);
        Call call = run.startHot("/v1/people/7/contacts")
                .get("/v1/people/many/contacts")
                .within(seconds(2));
        double capacity = run.capacity(call, 6);
        run.traffic("callers", capacity / 2, seconds(1), call).await();
        Duration start = run.mark("250 kB replies: 3x");
        Traffic threefold = run.traffic("callers", 3 * capacity, seconds(9), call);
        run.expect(
                "250 kB replies, 3x, from 5 s: goodput in percent of capacity",
                goodput(threefold, start.plusSeconds(5), start.plusSeconds(9)) / capacity,
                atLeast(60));
        run.expect(
                "250 kB replies, 3x, from 5 s: p99 ms, refusals included",
                threefold.await().after(start.plusSeconds(5)).percentile(99),
                atMost(500));
    }

    /** Successes that ended between the two moments, per 100 seconds, to be divided by a capacity per second. */
    private static double goodput(Traffic traffic, Duration from, Duration to) {
        int served = traffic.await()
                .count(answer -> answer.served()
                        && answer.ended().compareTo(from) >= 0
                        && answer.ended().compareTo(to) < 0);
        return 100_000.0 * served / to.minus(from).toMillis();
    }

    private static void overload(Run run, String where, String path, String lightPath, Fault upstream) {
        try (Instance app = run.startHot(lightPath)) {
            Call call = app.get(path).within(seconds(2));
            run.directory().fault(upstream);
            double capacity = run.capacity(call, 6);
            run.traffic("callers", capacity / 2, seconds(1), call).await();

            Duration start = run.mark(where + ": 3x");
            Traffic probes = run.probes(app, seconds(7));
            Traffic threefold = run.traffic("callers", 3 * capacity, seconds(7), call);
            run.pause(seconds(7));
            run.mark("10x");
            Traffic tenfold = run.traffic("callers", 10 * capacity, seconds(4), call);
            run.pause(seconds(4));
            Duration end = run.mark("0.5x");
            Answers early = probes.await();
            Answers afterwards = run.traffic("callers", capacity / 2, seconds(3), call)
                    .await()
                    .after(end.plusSeconds(2));

            Answers steady = threefold.await().after(start.plus(ONSET));
            run.expect(
                    where + ", 3x: goodput in percent of capacity",
                    goodput(threefold, start.plus(ONSET), start.plusSeconds(7)) / capacity,
                    atLeast(90));
            run.expect(where + ", 3x: p99 ms, refusals included", steady.percentile(99), atMost(250));
            run.promise(
                    where + ", 3x: p99 ms of the served",
                    () -> steady.where(Answer::served).percentile(99),
                    atMost(250));
            run.promise(
                    where + ", 3x: neither served nor told to retry",
                    () -> steady.failed()
                            - steady.count(answer ->
                                    answer.status() == 503 && answer.headers().contains("Retry-After")),
                    NONE);
            run.expect(
                    where + ", 10x: goodput in percent",
                    goodput(tenfold, start.plusSeconds(7), end) / capacity,
                    atLeast(70));
            run.expect(
                    where + ", 3x: slowest probe in ms",
                    early.failed() > 0 ? Double.NaN : early.percentile(100),
                    atMost(100));
            run.expect(
                    where + ": failed or slow calls 2 s afterwards",
                    afterwards.count(answer -> !answer.served() || answer.millis() > 250),
                    NONE);
            run.note(
                    where + ": p99 ms of the served, onset included",
                    threefold.await().where(Answer::served).percentile(99));
            run.directory().heal();
        }
    }
}
