package chaos.bench;

import ballast.testing.stubs.Child;
import chaos.rig.Instance;
import chaos.traffic.Call;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One iteration of closed-loop load from wrk.
 *
 * @param cpuMicros the service's CPU time per request: user and system, all threads
 */
record Wrk(long requests, double perSecond, double cpuMicros, String output) {

    static final int CONNECTIONS = 64;

    static Wrk load(Instance service, Call call, int connections, Duration length) {
        List<String> command = new ArrayList<>(List.of("wrk", "-t1", "-c" + connections, "--timeout", "30s"));
        call.headers().forEach((name, value) -> command.addAll(List.of("-H", name + ": " + value)));
        command.addAll(List.of("-d" + length.toSeconds()));
        if (call.method().equals("GET") && !call.url().contains(Call.UNIQUE)) {
            command.add(call.url());
        } else {
            command.addAll(List.of(
                    "-s", "chaos/lab/src/main/resources/wrk.lua", call.url(), "--", call.method(), call.body()));
        }

        Duration before = service.cpuTime();
        String output = Child.output(command, length.plusSeconds(60));
        Duration used = service.cpuTime().minus(before);
        double requests = figure(output, "(\\d+) requests in");
        return new Wrk(
                (long) requests, figure(output, "Requests/sec: +([\\d.]+)"), used.toNanos() / 1e3 / requests, output);
    }

    /** Errors are cheap, so a figure that mixed them with successes would flatter the build. */
    boolean allAnswered(boolean successfully) {
        return requests > 0 && !output.contains("Socket errors") && errorShare() == (successfully ? 0 : 1);
    }

    double errorShare() {
        return figure(output, "Non-2xx or 3xx responses: (\\d+)") / requests;
    }

    private static double figure(String output, String pattern) {
        Matcher found = Pattern.compile(pattern).matcher(output);
        return found.find() ? Double.parseDouble(found.group(1)) : 0;
    }
}
