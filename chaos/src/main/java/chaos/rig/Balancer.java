package chaos.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import ballast.testing.stubs.Child;
import ballast.testing.stubs.Listener;
import chaos.traffic.Endpoint;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A real HAProxy on ops/haproxy.cfg, in front of three targets. */
public final class Balancer extends Endpoint implements AutoCloseable {

    /** The ports of one target. */
    public record Target(int api, int management) {
        public static Target of(Instance instance) {
            return new Target(instance.port(), instance.management().port());
        }
    }

    private static final List<String> SLOTS = List.of("a", "b", "c");

    private final int adminPort = Listener.freePort();
    private final Child child;

    /** @param variables any of the file's optional ones, such as {@code BALANCE=roundrobin} */
    Balancer(int port, List<Target> targets, List<String> variables, Path log) {
        super(port);
        ProcessBuilder process = new ProcessBuilder("haproxy", "-db", "-f", "ops/haproxy.cfg");
        Map<String, String> environment = process.environment();
        environment.putAll(Map.of("PORT", "" + port, "ADMIN_PORT", "" + adminPort));
        for (int slot = 0; slot < SLOTS.size(); slot++) {
            String name = SLOTS.get(slot).toUpperCase(Locale.ROOT);
            environment.putAll(Map.of(
                    name,
                    "" + targets.get(slot).api(),
                    name + "_CHECK",
                    "" + targets.get(slot).management()));
        }
        variables.stream().map(variable -> variable.split("=", 2)).forEach(pair -> environment.put(pair[0], pair[1]));
        child = Child.start(process.redirectErrorStream(true).redirectOutput(log.toFile()));
        if (!child.await(Duration.ofSeconds(30), () -> healthy() == SLOTS.size())) {
            child.close();
            throw new IllegalStateException("HAProxy did not start. Its log is " + log);
        }
    }

    /** Targets that get traffic. */
    public int healthy() {
        return (int) SLOTS.stream()
                .filter(slot -> statistic(slot, "status").startsWith("UP"))
                .count();
    }

    /** Requests sent to a target so far. */
    public double sentTo(int slot) {
        return Double.parseDouble(statistic(SLOTS.get(slot), "stot"));
    }

    /** Sends the target nothing new, and lets its requests finish. */
    public void deregister(int slot) {
        set(slot, "state drain");
    }

    /** Registers a ready instance in a target's slot. */
    public void register(int slot, Instance instance) {
        set(slot, "addr 127.0.0.1 port " + instance.port());
        set(slot, "check-port " + instance.management().port());
        set(slot, "state ready");
        // An ALB uses a new target after one good check.
        set(slot, "health up");
    }

    private void set(int slot, String change) {
        command("set server targets/%1$s %2$s; set server fail_open/%1$s %2$s".formatted(SLOTS.get(slot), change));
    }

    private String statistic(String slot, String column) {
        List<List<String>> rows = command("show stat")
                .lines()
                .map(line -> List.of(line.split(",", -1)))
                .toList();
        return rows.stream()
                .filter(row -> row.get(0).equals("targets") && row.get(1).equals(slot))
                .map(row -> row.get(rows.getFirst().indexOf(column)))
                .findFirst()
                .orElse("");
    }

    private String command(String line) {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), adminPort)) {
            socket.setSoTimeout(10_000);
            socket.getOutputStream().write((line + "\n").getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        } catch (ConnectException notListeningYet) {
            return "";
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        child.close();
    }
}
