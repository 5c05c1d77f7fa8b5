package chaos.scenarios;

import static chaos.harness.Plan.Topic.LOAD;
import static java.util.stream.Collectors.joining;

import ballast.testing.stubs.Fault;
import ballast.testing.stubs.Reply;
import chaos.harness.Plan;
import chaos.harness.Run;
import chaos.rig.Instance;
import chaos.traffic.Call;
import java.util.stream.IntStream;

final class OverloadCollapse extends Surge {
    @Override
    protected Plan plan() {
        return story(LOAD, """
                        Each reply is a list of 1,500 people, so the work comes after the upstream has answered. Traffic
                        jumps to 2 and then 3 times capacity, and callers hang up after 1 s. A service that starts every
                        request shares its one core among thousands, and finishes them all too late. Stock's small
                        connection pool may spare it that.
                        """)
                .fixedBy(
                        "ballast.overload.shedding: work in progress is bounded, and abandoned work counts as overload.")
                .with(smallestTask())
                .with("speedometer=true")
                .asInProduction()
                .doesNoHarm();
    }

    @Override
    protected void play(Run run) {
        Instance app = run.start();
        String people = IntStream.range(0, 1500)
                .mapToObj(n -> run.directory().person("c" + n))
                .collect(joining(",", "[", "]"));
        Fault lists = Fault.reply(Reply.json(200, people));
        Fault slow = Fault.queue(1, millis(100));
        run.directory()
                .fault((request, response, normal) ->
                        (request.fullPath().endsWith("/contacts") ? lists : slow).apply(request, response, normal));
        Call call = app.get("/v1/people/7/contacts").within(seconds(1));

        // Another route, whose upstream does ten a second, so that nearly all of its requests are shed.
        Call shed = app.get("/work/other").within(seconds(1));

        // Throughput can rest at half of capacity for several measurements, until the JSON code's turn to be optimised.
        for (int round = 0; round < 10; round++) {
            run.capacity(call.within(seconds(10)), 8);
            // As a balancer would. A first probe at the surge's onset would make the JVM discard its compiled code.
            run.send(app.readiness());
        }
        double capacity = capacity(run, call);
        surge(run, app, "large replies", call, capacity, 2, shed);
        surge(run, app, "large replies", call, capacity, 3, shed);
    }
}
