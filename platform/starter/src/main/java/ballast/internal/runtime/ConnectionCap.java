package ballast.internal.runtime;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.AttributeKey;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.netty.NettyPipeline;
import reactor.netty.http.server.HttpServer;

/**
 * Caps one listener's connections. At the cap it closes an idle one to let a newcomer in, and refuses the newcomer only
 * if all are serving requests. Closing may race with a request, but a refusal fails one for certain.
 */
public final class ConnectionCap extends ChannelInboundHandlerAdapter {

    /** Accepting pauses while this many are over the cap: closing on their own loops, or too new to be judged. */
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

    // Those that have yet to send a request, oldest first, and those that have. Neither holds one that is closing.
    private final SequencedSet<Connection> unused = new LinkedHashSet<>();
    private final Set<Connection> used = new HashSet<>();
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
        return server.doOnBound(bound ->
                        bound.channel().pipeline().addFirst(new ConnectionCap(bound.channel(), max, name, registry)))
                .doOnChannelInit((_, channel, _) -> watchRequests(channel));
    }

    static void watchRequests(Channel channel) {
        Connection connection = channel.attr(CONNECTION).get();
        if (connection != null) {
            channel.pipeline().addAfter(NettyPipeline.HttpCodec, "ballast.cap", connection);
        }
    }

    /** On the accepting thread, so the cap holds however busy the request loops are. */
    @Override
    public void channelRead(ChannelHandlerContext context, Object accepted) {
        Channel channel = (Channel) accepted;
        if (admit(channel)) {
            context.fireChannelRead(channel);
            trim();
        } else {
            refused.increment();
            // It has no loop yet, which close() needs.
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
        // Paused, newcomers wait in the kernel's backlog. If there is nothing to wait for, they are refused instead.
        boolean pause = open - max >= MAX_OVER && !allServing;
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

    /** Silent connections go first, since a balancer may be about to reuse a kept-alive one. */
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
        // A burst of callers, which is worth waiting for, unless those just before them turned out to be silent.
        return now() - floodUntil < 0 ? unused.getFirst() : null;
    }

    /** A scan at the cap, so that requests need no lock to keep an order. */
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
                count(1);
                if (!everUsed) {
                    everUsed = true;
                    firstUsed(this);
                }
            }
            context.fireChannelRead(message);
        }

        @Override
        public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
            boolean interim = message instanceof HttpResponse response
                    && response.status().code() < 200;
            boolean last = message instanceof LastHttpContent && !interim;
            context.write(message, last ? promise.unvoid().addListener(_ -> answered()) : promise);
        }

        private void answered() {
            idleSince = now();
            count(-1);
        }

        private void count(int change) {
            int before = unanswered;
            unanswered = before + change;
        }

        /** In two steps, between which the loop reads its sockets and so finds any request that has arrived. */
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
                // Below the handlers, one of which would linger.
                channel.unsafe().close(channel.voidPromise());
            }
        }
    }
}
