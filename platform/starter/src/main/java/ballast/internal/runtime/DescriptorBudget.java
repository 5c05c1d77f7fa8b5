package ballast.internal.runtime;

import ballast.internal.settings.BadSetting;
import ballast.internal.settings.Settings;
import ballast.internal.settings.UpstreamSettings;
import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Divides the process's file descriptors, so that no kind of connection can leave the others without one. */
public final class DescriptorBudget {

    // Reserved for descriptors opened later: listeners, Redis, DNS, files, and a database pool or the like.
    private static final int RESERVE = 48;
    // A selector, its wake-up and timer descriptors, and a DNS socket.
    private static final int RESERVE_PER_LOOP = 4;
    // Bounds for management connections. The minimum covers a load balancer's nodes and a few scrapers.
    private static final int MIN_MANAGEMENT = 32;
    private static final int MAX_MANAGEMENT = 1000;
    // The fewest descriptors, for inbound and upstream connections together, with which the service is usable.
    private static final int MIN_SHARED = 32;

    private static final Logger log = LoggerFactory.getLogger(DescriptorBudget.class);

    private final int loops;
    private final int management;
    private final int inbound;
    private final long upstream;
    private final long upstreamCalls;

    /**
     * @param open descriptors already in use
     * @param upstreamCalls the sum of every upstream's max-concurrent
     */
    DescriptorBudget(long limit, long open, int loops, int maxConnections, long upstreamCalls) {
        this.loops = loops;
        this.upstreamCalls = Math.max(1, upstreamCalls);
        long reserve = RESERVE + limit / 64 + (long) RESERVE_PER_LOOP * loops + 2 * ConnectionCap.MAX_OVER;
        management = Math.clamp(limit / 32, MIN_MANAGEMENT, MAX_MANAGEMENT);
        long shared = limit - open - reserve - management;
        if (shared < MIN_SHARED) {
            throw new BadSetting("The process may open only %d file descriptors, and has %d open. Raise ulimit -n."
                    .formatted(limit, open));
        }
        // Callers get half, or more if the upstreams have no use for the rest.
        inbound = Math.clamp(Math.max(shared / 2, shared - upstreamCalls * connectionsPerCall()), 1, maxConnections);
        upstream = shared - inbound;
    }

    public static DescriptorBudget ofThisProcess(Settings settings, int loops) {
        // Windows has no such limit, and "unlimited" reads as a negative number.
        long limit = Integer.MAX_VALUE;
        long open = 0;
        if (ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                && unix.getMaxFileDescriptorCount() > 0) {
            limit = unix.getMaxFileDescriptorCount();
            open = unix.getOpenFileDescriptorCount();
        }
        int maxConnections = settings.http().maxConnections();
        long maxCalls = settings.upstreams().values().stream()
                .mapToLong(UpstreamSettings::maxConcurrent)
                .sum();
        // An unlisted origin gets a share like a listed one's, which is set aside only if none is listed.
        int unlisted = UpstreamSettings.defaults().maxConcurrent();
        DescriptorBudget budget =
                new DescriptorBudget(limit, open, loops, maxConnections, maxCalls > 0 ? maxCalls : unlisted);

        Map<String, Integer> calls = new TreeMap<>();
        settings.upstreams()
                .forEach((name, upstream) -> calls.put(name, budget.upstreamCalls(upstream.maxConcurrent())));
        boolean lowered = budget.inboundConnections() < maxConnections
                || calls.values().stream().mapToLong(Integer::longValue).sum() < maxCalls;
        log.info(
                "{} file descriptors: {} connections from callers, {} to the management port; upstream calls at once {}{}",
                limit,
                budget.inboundConnections(),
                budget.managementConnections(),
                calls,
                lowered ? ". That is less than the settings ask for. Raise ulimit -n." : "");
        return budget;
    }

    public int inboundConnections() {
        return inbound;
    }

    /** Streams leave some connections for ordinary requests. */
    public int inboundStreams(int maxStreams) {
        return Math.min(maxStreams, inbound - inbound / 16);
    }

    /** Connections for relayed streams, to all upstreams together: what their ordinary calls have no use for. */
    public int upstreamStreams(int maxStreams) {
        return Math.clamp(upstream - upstreamCalls * connectionsPerCall(), 0, inboundStreams(maxStreams));
    }

    public int managementConnections() {
        return management;
    }

    /** The size of an upstream's bulkhead. */
    public int upstreamCalls(int maxConcurrent) {
        return shareOf(maxConcurrent, connectionsPerCall());
    }

    /** The size of an upstream's pool on each request loop. */
    public int upstreamConnectionsPerLoop(int maxConcurrent) {
        return shareOf(maxConcurrent, loops);
    }

    /** Idle connections cannot be shared between loops, so each loop's pool may hold twice its even share. */
    private int connectionsPerCall() {
        return Math.min(loops, 2);
    }

    private int shareOf(int maxConcurrent, int parts) {
        return Math.clamp((long) ((double) upstream * maxConcurrent / upstreamCalls / parts), 1, maxConcurrent);
    }
}
