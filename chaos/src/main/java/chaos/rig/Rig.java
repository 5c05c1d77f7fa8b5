package chaos.rig;

import ballast.testing.stubs.Directory;
import ballast.testing.stubs.Identity;
import ballast.testing.stubs.Listener;
import ballast.testing.stubs.RedisServer;
import chaos.traffic.Answer;
import chaos.traffic.Call;
import chaos.traffic.Client;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicInteger;

/** A fresh Redis and stubs, and the instances that use them. Closing it ends them all. */
public class Rig implements AutoCloseable {

    private final Deque<AutoCloseable> owned = new ConcurrentLinkedDeque<>();
    private final AtomicInteger instances = new AtomicInteger();
    private final RedisServer redis = own(RedisServer.start());
    private final Identity identity = own(Identity.start());
    private final Directory directory = own(Directory.start());
    private final Client client = own(new Client());
    private final Path logs;

    public Rig(Path logs) {
        this.logs = logs;
    }

    public RedisServer redis() {
        return redis;
    }

    public Identity identity() {
        return identity;
    }

    public Directory directory() {
        return directory;
    }

    /** The folder for anything worth reading after a failure. */
    public Path logs() {
        return logs;
    }

    protected Client client() {
        return client;
    }

    /** Makes one call and waits for its answer. */
    public Answer send(Call call) {
        return client.send(call);
    }

    /** Closes something of the caller's, such as a socket or a second Redis, along with the rig. */
    public final <T extends AutoCloseable> T own(T resource) {
        owned.push(resource);
        return resource;
    }

    /**
     * Starts a build without waiting for it.
     *
     * @param options JVM flags ({@code -Xmx1g}), variables ({@code REDIS_URL=…}) and Spring properties
     *     ({@code server.shutdown=immediate}), in any order. Of two with one name, the later wins.
     */
    public Instance launch(Build build, List<String> options) {
        return launch(List.of(), build, options);
    }

    /** The same under a wrapper, such as {@code taskset}. */
    public Instance launch(List<String> wrapper, Build build, List<String> options) {
        List<String> all = new ArrayList<>();
        Map.of(
                        "SERVER_ADDRESS", "127.0.0.1",
                        "SERVER_PORT", Listener.freePort(),
                        "MANAGEMENT_SERVER_ADDRESS", "127.0.0.1",
                        "MANAGEMENT_SERVER_PORT", Listener.freePort(),
                        "VITALS_PORT", Listener.freePort(),
                        "REDIS_URL", redis.url(),
                        "IDENTITY_URL", identity.url(),
                        "IDENTITY_CLIENT_ID", Identity.CLIENT_ID,
                        "IDENTITY_CLIENT_SECRET", Identity.CLIENT_SECRET,
                        "DIRECTORY_URL", directory.url())
                .forEach((name, value) -> all.add(name + "=" + value));
        all.addAll(options);
        Path log = logs.resolve("instance-" + instances.incrementAndGet() + ".log");
        return own(new Instance(Options.toProcess(wrapper, build, all), log, client));
    }

    /** @param variables those that ops/haproxy.cfg lets one set */
    public Balancer balance(int port, List<Balancer.Target> targets, String... variables) {
        return own(new Balancer(port, targets, List.of(variables), logs.resolve("haproxy.log")));
    }

    /** Replies a second while this many callers each wait for theirs. Measured for a second, after one to settle. */
    public double capacity(Call call, int callers) {
        return client.capacity(call, callers);
    }

    @Override
    public void close() {
        for (AutoCloseable resource = owned.poll(); resource != null; resource = owned.poll()) {
            try {
                resource.close();
            } catch (Exception e) {
                System.err.println("Cannot close " + resource + ": " + e);
            }
        }
    }
}
