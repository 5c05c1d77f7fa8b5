package ballast.internal.server;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import ballast.internal.core.Cause;
import ballast.internal.core.Problem;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.websocketx.PingWebSocketFrame;
import io.netty.handler.codec.http.websocketx.PongWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketCloseStatus;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketFrameAggregator;
import io.netty.handler.codec.http.websocketx.WebSocketFrameDecoder;
import java.time.Duration;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.netty.Connection;
import reactor.netty.NettyPipeline;
import reactor.netty.http.websocket.WebsocketOutbound;

/** Limits one WebSocket's silence, the size of its fragmented messages, and what it has received and not yet used. */
final class WebSocketGuard extends ChannelDuplexHandler {

    private static final byte[] PING = "keep-alive".getBytes(US_ASCII);
    // Reading stops this far ahead of a handler that is not receiving. Until then it goes on, to see the pongs.
    private static final int MAX_UNREAD_BYTES = 64 * 1024;
    // The objects around a frame, so that empty ones count too.
    private static final int FRAME_BYTES = 64;
    // Of a masked frame.
    private static final int MIN_HEADER_BYTES = 6;

    private final Channel channel;
    private final KeepAlive keepAlive;
    private final Disposable.Composite held = Disposables.composite();
    private StreamBudget.@Nullable Permit received;

    private volatile boolean upgraded;
    private boolean closing;
    private boolean charged;
    private long sentOfFrame;
    private long messageBytes;
    // What is held of an incomplete frame, of an incomplete message, and of messages that the handler has yet to take.
    private long undecoded;
    private long fragments;
    private long unread;

    WebSocketGuard(Channel channel, Duration silence) {
        this.channel = channel;
        this.keepAlive = new KeepAlive(channel, silence, this::ping, this::dropUnlessReading);
    }

    /** Both permits are returned when the connection closes. */
    void install(Disposable stream, StreamBudget.Permit received) {
        this.received = received;
        held.add(stream);
        held.add(received);
        held.add(keepAlive::dispose);
        try {
            channel.pipeline().addBefore(NettyPipeline.ReactiveBridge, null, this);
        } catch (NoSuchElementException _) {
            // The caller has hung up, which empties the pipeline.
            held.dispose();
        }
    }

    /** A request can ask for an upgrade and not get one. */
    void removeUnlessUpgraded() {
        if (!upgraded) {
            CallerConnection.remove(channel, this);
        }
    }

    void end(Problem reason) {
        if (reason.reason() == Cause.SHUTTING_DOWN) {
            close(WebSocketCloseStatus.ENDPOINT_UNAVAILABLE);
        } else {
            drop();
        }
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        held.dispose();
    }

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
        if (message instanceof HttpResponse reply && reply.status().equals(HttpResponseStatus.SWITCHING_PROTOCOLS)) {
            upgraded = true;
            String decoder =
                    context.pipeline().context(WebSocketFrameDecoder.class).name();
            context.pipeline().addBefore(decoder, null, new ByteCounter());
            keepAlive.peerIsAlive();
        }
        // A ping would wait behind the backlog, so a slow reader shows that it is alive by taking some of it.
        context.write(
                message, channel.isWritable() ? promise : promise.unvoid().addListener(_ -> keepAlive.peerIsAlive()));
    }

    @Override
    public void read(ChannelHandlerContext context) {
        if (unread > 0 && channel.config().isAutoRead()) {
            unread = 0;
            charge();
        }
        if (unread <= MAX_UNREAD_BYTES) {
            context.read();
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (!(message instanceof WebSocketFrame frame)) {
            context.fireChannelRead(message);
            return;
        }
        // A peer that sends and never reads is as good as dead.
        if (channel.isWritable() && !closing) {
            keepAlive.peerIsAlive();
        }
        undecoded = Math.max(0, undecoded - frame.content().readableBytes() - MIN_HEADER_BYTES);
        if (frame instanceof PongWebSocketFrame && frame.content().equals(Unpooled.wrappedBuffer(PING))) {
            frame.release();
            read(context);
        } else if (frame instanceof PingWebSocketFrame || admit(frame)) {
            context.fireChannelRead(frame);
        } else {
            frame.release();
            close(WebSocketCloseStatus.MESSAGE_TOO_BIG);
        }
    }

    /** The limit is Spring's, which would itself report a long fragmented message as a protocol error. */
    private boolean admit(WebSocketFrame frame) {
        int bytes = frame.content().readableBytes();
        if (!channel.config().isAutoRead()) {
            unread += bytes + FRAME_BYTES;
        }
        if (frame instanceof PongWebSocketFrame || (frame.isFinalFragment() && fragments == 0)) {
            return true;
        }
        messageBytes += bytes;
        fragments += bytes + FRAME_BYTES;
        WebSocketFrameAggregator aggregator = channel.pipeline().get(WebSocketFrameAggregator.class);
        boolean fits = aggregator == null || messageBytes <= aggregator.maxContentLength();
        if (frame.isFinalFragment()) {
            messageBytes = 0;
            fragments = 0;
        }
        return fits;
    }

    private void charge() {
        long bytes = undecoded + fragments + unread;
        if (charged || bytes > WriteBacklog.FREE_BYTES) {
            charged = bytes > WriteBacklog.FREE_BYTES;
            requireNonNull(received).setBacklog(charged ? WriteBacklog.weigh(bytes) : 0);
        }
    }

    private void ping() {
        if (closing) {
            return;
        }
        channel.writeAndFlush(new PingWebSocketFrame(Unpooled.wrappedBuffer(PING)));
        if (unread <= MAX_UNREAD_BYTES) {
            channel.read();
        } else if (channel.isWritable()) {
            // The pong cannot be read until the handler catches up, which is not the peer's fault.
            keepAlive.peerIsAlive();
        }
    }

    /** Through Reactor Netty, so that the handler's closeStatus() has it. If it cannot be sent, silence ends the wait. */
    private void close(WebSocketCloseStatus status) {
        closing = true;
        if (Connection.from(channel) instanceof WebsocketOutbound socket) {
            socket.sendClose(status.code(), status.reasonText())
                    .onErrorComplete()
                    .subscribe();
        } else {
            channel.close();
        }
    }

    /** A write is reported only when it ends, and one large message can outlast the limit on silence. */
    private void dropUnlessReading() {
        ChannelOutboundBuffer unsent = channel.unsafe().outboundBuffer();
        long before = sentOfFrame;
        sentOfFrame = unsent == null ? 0 : unsent.currentProgress();
        if (sentOfFrame > before && !closing) {
            keepAlive.peerIsAlive();
        } else {
            drop();
        }
    }

    /** For a peer that may never take the close frame. */
    private void drop() {
        close(WebSocketCloseStatus.POLICY_VIOLATION);
        channel.close();
    }

    /** Sits before the decoder, which emits nothing until a frame is complete. */
    private final class ByteCounter extends ChannelInboundHandlerAdapter {

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            int bytes = ((ByteBuf) message).readableBytes();
            undecoded += bytes;
            long before = undecoded;
            context.fireChannelRead(message);
            if (undecoded < before) {
                // A frame ended in these bytes. This forgets the longer headers, which are not subtracted.
                undecoded = Math.min(undecoded, bytes);
            }
            charge();
        }
    }
}
