package ballast.testing.stubs;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * The running stubs for one service's upstreams, by the names that it has for them.
 *
 * @param settings what points the service at them, and what else it needs to start, each as {@code name=value}
 */
public record Stubs(Map<String, Stub> byName, List<String> settings) implements AutoCloseable {

    /** Sets up all that the file describes: its upstreams, and its token in this identity service. */
    public static Stubs start(RoutesFile file, Identity identity) {
        identity.register(file);
        Map<String, Stub> started = new TreeMap<>();
        file.upstreams().forEach((name, replies) -> started.put(name, RoutesStub.start(replies)));
        List<String> settings = new ArrayList<>();
        started.forEach((name, stub) -> settings.add("ballast.upstreams." + name + ".url=" + stub.url()));
        file.settings().forEach((name, value) -> settings.add(name + "=" + value));
        return new Stubs(started, settings);
    }

    public Stub get(String name) {
        return Objects.requireNonNull(byName.get(name), () -> "No upstream " + name + " among " + byName.keySet());
    }

    @Override
    public void close() {
        byName.values().forEach(Stub::close);
    }
}
