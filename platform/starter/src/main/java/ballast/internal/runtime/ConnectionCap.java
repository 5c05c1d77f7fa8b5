package ballast.internal.runtime;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.util.AttributeKey;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.netty.http.server.HttpServer;

/**
 * Caps one listener's connections. At the cap it closes an idle connection to admit a new one, and refuses the new one
 * only if all are serving requests. Closing may race with a request, but refusing fails one for certain.
 */
public final class ConnectionCap extends ChannelInboundHandlerAdapter {

    /**
     * Accepting pauses while this many connections are over the cap, either still closing or too new to count as idle.
     */
    static final int MAX_OVER = 16;

    // A caller's request follows its handshake at once. This allows for one lost packet.
    private static final Duration GRACE = Duration.ofMillis(250);
    // Short, since callers are waiting in the backlog.
    private static final Duration RECHECK = Duration.ofMillis(2);

    private static final AttributeKey<Connection> CONNECTION = AttributeKey.valueOf(ConnectionCap.class, "connection");

    private final Channel listener;
    private final int max;
    private final Counter evicted;
    private final Counter refused;

    // Connections that have not sent a request (oldest first), and those that have. Closing ones are in neither set.
    private final SequencedSet<Connection> unused = new LinkedHashSet<>();
    private final Set<Connection> used = new HashSet<>();
    private final NewConnections newConnections = new NewConnections();
    private int open;
    private long floodUntil;
    private boolean rechecking;

    ConnectionCap(Channel listener, int max, String name, MeterRegistry registry) {
        this.listener = listener;
        this.max = max;
        floodUntil = now();
        evicted = registry.counter("ballast.connections.evicted", "listener", name);
        refused = registry.counter("ballast.connections.refused", "listener", name);
    }

    public static HttpServer apply(HttpServer server, int max, String name, MeterRegistry registry) {
        return HttpPipelines.onHttp2Stream(server, ConnectionCap::watchStream)
                .doOnBound(bound ->
                        bound.channel().pipeline().addFirst(new ConnectionCap(bound.channel(), max, name, registry)))
                .doOnChannelInit((_, channel, _) -> watchRequests(channel));
    }

    static void watchRequests(Channel channel) {
        Connection connection = channel.attr(CONNECTION).get();
        if (connection != null) {
            ChannelPipeline pipeline = channel.pipeline();
            HttpPipelines.onHttp1(
                    channel, () -> pipeline.addAfter(HttpPipelines.http1Codec(pipeline), "ballast.cap", connection));
        }
    }

    private static void watchStream(Channel stream) {
        Connection connection = stream.parent().attr(CONNECTION).get();
        if (connection != null) {
            connection.asked();
            stream.closeFuture().addListener(_ -> connection.answered());
        }
    }

    /** On the accepting thread, so the cap holds however busy the request loops are. */
    @Override
    public void channelRead(ChannelHandlerContext context, Object accepted) {
        Channel channel = (Channel) accepted;
        if (admit(channel)) {
            context.fireChannelRead(channel);
            newConnections.handedTo(channel.eventLoop());
            trim();
        } else {
            refused.increment();
            // The channel is not registered with a loop yet, which close() requires.
            channel.unsafe().closeForcibly();
        }
    }

    private synchronized boolean admit(Channel channel) {
        if (kept() >= max && unused.isEmpty() && longestIdle() == null) {
            return false;
        }
        Connection connection = new Connection(channel, now());
        channel.attr(CONNECTION).set(connection);
        unused.add(connection);
        open++;
        channel.closeFuture().addListener(_ -> closed(connection));
        return true;
    }

    /** Only on the accepting thread, where Netty applies each pause at once and so in order. */
    private synchronized void trim() {
        for (Connection victim = nextVictim(); victim != null; victim = nextVictim()) {
            unused.remove(victim);
            used.remove(victim);
            victim.closeSoon();
        }
        boolean allServing = open == used.size();
        // While paused, new connections wait in the kernel's backlog. If no slot is about to be freed, they are refused
        // instead.
        boolean pause = (open - max >= MAX_OVER && !allServing) || newConnections.allLoopsAreBehind();
        listener.config().setAutoRead(!pause);
        if (pause && !rechecking) {
            rechecking = true;
            listener.eventLoop().schedule(this::recheck, RECHECK.toNanos(), NANOSECONDS);
        }
    }

    private synchronized void recheck() {
        rechecking = false;
        trim();
    }

    /** Connections that never sent a request go first, since a load balancer may be about to reuse a keep-alive one. */
    private @Nullable Connection nextVictim() {
        if (kept() <= max) {
            return null;
        }
        if (!unused.isEmpty() && now() - unused.getFirst().idleSince >= GRACE.toNanos()) {
            floodUntil = now() + GRACE.toNanos();
            return unused.getFirst();
        }
        if (unused.size() <= max / 2) {
            return longestIdle();
        }
        // New connections get a grace period to send a request, unless recent ones never sent any (a connection flood).
        return now() - floodUntil < 0 ? unused.getFirst() : null;
    }

    /** Scans only at the cap, so that requests need no lock to maintain an LRU order. */
    private @Nullable Connection longestIdle() {
        return used.stream()
                .filter(connection -> connection.unanswered <= 0)
                .min(Comparator.comparingLong(connection -> connection.idleSince))
                .orElse(null);
    }

    private synchronized void firstUsed(Connection connection) {
        if (unused.remove(connection)) {
            used.add(connection);
        }
    }

    private synchronized void spare(Connection connection) {
        used.add(connection);
    }

    private synchronized void closed(Connection connection) {
        unused.remove(connection);
        used.remove(connection);
        open--;
    }

    private int kept() {
        return unused.size() + used.size();
    }

    private long now() {
        return listener.eventLoop().ticker().nanoTime();
    }

    /** Written only on the connection's own loop. */
    private final class Connection extends ChannelDuplexHandler {

        private final Channel channel;
        private boolean everUsed;
        private volatile int unanswered;
        private volatile long idleSince;

        Connection(Channel channel, long acceptedAt) {
            this.channel = channel;
            this.idleSince = acceptedAt;
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            if (message instanceof HttpRequest) {
                asked();
            }
            context.fireChannelRead(message);
        }

        @Override
        public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
            boolean last = HttpMessages.endsReply(message) || HttpMessages.switchesToHttp2(message);
            context.write(message, last ? promise.unvoid().addListener(_ -> answered()) : promise);
        }

        private void asked() {
            count(1);
            if (!everUsed) {
                everUsed = true;
                firstUsed(this);
            }
        }

        private void answered() {
            idleSince = now();
            count(-1);
        }

        private void count(int change) {
            int before = unanswered;
            unanswered = before + change;
        }

        /**
         * Closes in two steps, so that the loop polls its sockets in between and sees any request that has just
         * arrived.
         */
        private void closeSoon() {
            EventLoop loop = channel.eventLoop();
            loop.execute(() -> loop.schedule(this::closeIfIdle, 0, NANOSECONDS));
        }

        private void closeIfIdle() {
            if (!channel.isOpen()) {
                return;
            }
            if (unanswered > 0) {
                spare(this);
            } else {
                evicted.increment();
                // Bypasses the pipeline, where a handler would delay the close (lingering close).
                channel.unsafe().close(channel.voidPromise());
            }
        }
    }
}
