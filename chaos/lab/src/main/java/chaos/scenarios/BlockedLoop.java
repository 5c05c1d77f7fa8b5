package chaos.scenarios;

import static chaos.harness.Plan.Topic.THREADS;

import chaos.harness.Plan;
import chaos.harness.Run;
import chaos.harness.Scenario;
import chaos.rig.Instance;
import chaos.traffic.Answers;
import chaos.traffic.Call;
import chaos.traffic.Traffic;

final class BlockedLoop extends Scenario {

    @Override
    protected Plan plan() {
        return story(THREADS, """
                One handler makes a 10 s blocking call on its request thread. Stock health checks share those threads,
                even on a management port, so they time out and the balancer drops a live instance. Ballast answers
                every probe and logs the blocking line. Callers who share the thread still wait, until the call is
                moved with a plain subscribeOn(Schedulers.boundedElastic()).
                """)
                .fixedBy("Probes have an event loop of their own, and a watchdog logs the stack of a stalled loop.")
                .tryOldAdvice();
    }

    @Override
    protected void play(Run run) {
        Instance app = run.start();
        Call me = app.get("/v1/me").onNewConnection().within(seconds(2));
        Traffic probes = run.probes(app, seconds(5));
        Traffic callers = run.traffic("callers", 10, seconds(5), me);
        run.pause(seconds(1));

        run.mark("a handler blocks for 10 s");
        Traffic blocker = run.burst(
                "blocker", 1, _ -> app.get("/mistakes/block?millis=10000").within(seconds(15)));
        run.promise(
                "ms until the log names the line",
                () -> run.millisUntil(seconds(5), () -> app.log().has("stalled", "BlockingRoutes.blockingCall")),
                atMost(1000));
        run.expect("failed probes of 20", probes.await().failed(), NONE);
        run.note("callers meanwhile", callers.await());
        blocker.await();

        run.mark("the same call, offloaded");
        run.burst("blocker", 1, _ -> app.get("/work/block?millis=3000"));
        Answers spared = run.traffic("callers", 10, seconds(2), me).await();
        run.promise("failed callers once offloaded", spared::failed, NONE);
    }
}
