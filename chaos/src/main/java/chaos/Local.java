package chaos;

import static java.util.stream.Collectors.joining;

import ballast.testing.stubs.Listener;
import ballast.testing.stubs.RoutesFile;
import ballast.testing.stubs.Stubs;
import chaos.rig.Balancer;
import chaos.rig.Build;
import chaos.rig.Instance;
import chaos.rig.Rig;
import chaos.traffic.Call;
import chaos.traffic.Endpoint;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** {@code ops/dev run [--fleet]}: the real jar with Redis and the stubs, until Ctrl-C. */
public final class Local {

    private Local() {}

    public static void main(String[] args) {
        try (Rig rig = new Rig(Path.of("chaos/target/run"))) {
            RoutesFile file = RoutesFile.load();
            List<String> settings = rig.own(Stubs.start(file, rig.identity())).settings();
            List<Instance> instances = args.length == 0 ? single(rig, file, settings) : fleet(rig, file, settings);
            instances.forEach(instance -> instance.child().process().onExit().join());
        } catch (IllegalStateException e) {
            System.err.println(e.getMessage());
        }
        System.exit(1);
    }

    /** With no balancer to wait for, it neither warms up nor drains. */
    private static List<Instance> single(Rig rig, RoutesFile file, List<String> settings) {
        Instance service = launch(
                rig,
                settings,
                "SERVER_PORT=" + apiPort(),
                "MANAGEMENT_SERVER_PORT=" + managementPort(),
                "ballast.lifecycle.warm-up=0s",
                "ballast.lifecycle.drain=0s");
        service.log().echoTo(System.out);
        printThingsToTry(file, service.awaitReady(), service);
        return List.of(service);
    }

    private static List<Instance> fleet(Rig rig, RoutesFile file, List<String> settings) {
        System.out.println("Starting three instances, which warm up before they are ready.");
        List<Instance> fleet = Stream.of(managementPort(), Listener.freePort(), Listener.freePort())
                .map(port -> launch(rig, settings, "-Xmx256m", "MANAGEMENT_SERVER_PORT=" + port))
                .toList();
        fleet.forEach(Instance::awaitReady);
        printThingsToTry(
                file,
                rig.balance(apiPort(), fleet.stream().map(Balancer.Target::of).toList()),
                fleet.getFirst());
        System.out.println(
                "Behind HAProxy. While you send traffic, drain one with 'kill PID', or freeze it with 'kill -STOP PID'.\n");
        for (Instance instance : fleet) {
            System.out.printf(
                    "  PID %d   API %s   management %s   log %s%n",
                    instance.child().process().pid(),
                    instance.url(),
                    instance.management().url(),
                    instance.log().file());
        }
        return fleet;
    }

    private static Instance launch(Rig rig, List<String> settings, String... more) {
        return rig.launch(
                Build.SERVICE, Stream.concat(settings.stream(), Stream.of(more)).toList());
    }

    private static void printThingsToTry(RoutesFile file, Endpoint api, Instance instance) {
        Stream<Call> open = Stream.concat(
                Stream.of(api.anonymous("/v3/api-docs")),
                Stream.of("health/liveness", "health/readiness", "prometheus")
                        .map(path -> instance.management().anonymous("/actuator/" + path)));
        System.out.println(Stream.concat(file.routes().stream().map(api::call), open)
                .map(Call::asCurl)
                .collect(joining("\n  ", "\nReady. Try these; Ctrl-C stops everything.\n\n  ", "\n")));
    }

    private static int apiPort() {
        return port("SERVER_PORT", "8080");
    }

    private static int managementPort() {
        return port("MANAGEMENT_SERVER_PORT", "8081");
    }

    private static int port(String variable, String usual) {
        String value = System.getenv().getOrDefault(variable, usual).strip();
        if (!value.matches("[1-9]\\d{0,4}")) {
            throw new IllegalStateException(variable + " must be a port number, not '" + value + "'.");
        }
        return Integer.parseInt(value);
    }
}
