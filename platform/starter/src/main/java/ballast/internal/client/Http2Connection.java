package ballast.internal.client;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http2.DefaultHttp2PingFrame;
import io.netty.handler.codec.http2.DefaultHttp2WindowUpdateFrame;
import io.netty.handler.codec.http2.Http2StreamChannel;
import java.time.Duration;

/** Keeps one call's trouble, or a dead peer, from holding up the other calls on an HTTP/2 connection. */
final class Http2Connection extends ChannelInboundHandlerAdapter {
    // Many round trips, and longer than a pause of the peer's JVM.
    private static final Duration PING_TIMEOUT = Duration.ofSeconds(2);
    // Each stream's own window bounds its memory. At the default 64 KB, one unread reply would stall all the others.
    private static final int CONNECTION_WINDOW = 1 << 30;

    private long reads;
    private boolean pinging;

    private Http2Connection() {}

    /** Call before each request. Does nothing on HTTP/1.1. */
    static void install(Channel call) {
        if (call instanceof Http2StreamChannel && call.parent().pipeline().get(Http2Connection.class) == null) {
            call.parent().pipeline().addFirst(new Http2Connection());
            call.parent().writeAndFlush(new DefaultHttp2WindowUpdateFrame(CONNECTION_WINDOW));
        }
    }

    /**
     * Call when a request is given up. That resets only its stream, so a dead connection would otherwise stay in the
     * pool. Reactor Netty pings only a connection that nothing is written to.
     */
    static void closeIfDead(Channel call) {
        Http2Connection connection =
                call instanceof Http2StreamChannel ? call.parent().pipeline().get(Http2Connection.class) : null;
        if (connection != null) {
            connection.ping(call.parent());
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        reads++;
        context.fireChannelRead(message);
    }

    private void ping(Channel channel) {
        if (pinging) {
            return;
        }
        pinging = true;
        long before = reads;
        channel.writeAndFlush(new DefaultHttp2PingFrame(0));
        channel.eventLoop()
                .schedule(
                        () -> {
                            pinging = false;
                            if (reads == before) {
                                // From the first handler, since the codec would wait for the open streams.
                                channel.pipeline().firstContext().close();
                            }
                        },
                        PING_TIMEOUT.toNanos(),
                        NANOSECONDS);
    }
}
