package ballast.internal.client;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpClientUpgradeHandler;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import java.net.ProtocolException;
import reactor.netty.Connection;

/**
 * Gives each request on an upstream connection its own final reply and no other. HTTP/1.1 matches the two by order
 * alone, so a connection that is out of step would hand every later caller the answer of the one before.
 */
final class ReplyMatcher extends ChannelDuplexHandler {
    private boolean awaitingReply;
    private boolean inInterimReply;
    // The bytes that the HTTP decoder is processing, and whether a reply has ended in them.
    private ByteBuf packet = Unpooled.EMPTY_BUFFER;
    private boolean endedInPacket;

    private ReplyMatcher() {}

    /** Call before a connection's first HTTP/1.1 request. HTTP/2 does not need it, since it has stream ids. */
    static void install(Channel channel) {
        ChannelPipeline pipeline = channel.pipeline();
        if (pipeline.get(ReplyMatcher.class) != null) {
            return;
        }
        ChannelHandlerContext codec = pipeline.context(HttpClientCodec.class);
        if (codec != null && pipeline.get(HttpClientUpgradeHandler.class) == null) {
            ReplyMatcher matcher = new ReplyMatcher();
            pipeline.addBefore(codec.name(), "ballast.packets", matcher.new Packets())
                    .addAfter(codec.name(), "ballast.replies", matcher);
        }
    }

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
        if (message instanceof HttpRequest) {
            if (awaitingReply) {
                // The write below then fails, with nothing sent.
                context.close();
            }
            awaitingReply = true;
        }
        context.write(message, promise);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (!awaitingReply || endedInPacket) {
            refuse(context, message);
        } else if (message instanceof HttpObject part && part.decoderResult().isFailure()) {
            // The decoder reads nothing after this, yet Reactor Netty would return the connection to the pool.
            retire(context);
            context.fireChannelRead(message);
        } else if (message instanceof HttpResponse reply
                && !isUsable(reply.status().code())) {
            context.fireExceptionCaught(
                    new ProtocolException("Unexpected status " + reply.status().code()));
            refuse(context, message);
        } else if (inInterimReply
                || (message instanceof HttpResponse reply && reply.status().code() < 200)) {
            // Such as 103 Early Hints. Reactor Netty skips only 100 Continue.
            inInterimReply = !(message instanceof LastHttpContent);
            ReferenceCountUtil.release(message);
            context.read();
        } else {
            if (message instanceof LastHttpContent) {
                awaitingReply = false;
                endedInPacket = true;
                if (packet.isReadable()) {
                    retire(context);
                }
            }
            context.fireChannelRead(message);
        }
    }

    /** 101 is never valid, since no call asks to switch protocols. */
    private static boolean isUsable(int status) {
        return status >= 100 && status <= 999 && status != 101;
    }

    private void refuse(ChannelHandlerContext context, Object message) {
        awaitingReply = false;
        ReferenceCountUtil.release(message);
        context.close();
    }

    private static void retire(ChannelHandlerContext context) {
        Connection.from(context.channel()).markPersistent(false);
    }

    /** Sits before the HTTP decoder, which silently buffers the bytes of an incomplete message. */
    private final class Packets extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            if (!awaitingReply) {
                refuse(context, message);
                return;
            }
            ByteBuf bytes = ((ByteBuf) message).retain();
            packet = bytes;
            try {
                context.fireChannelRead(bytes);
            } finally {
                packet = Unpooled.EMPTY_BUFFER;
                endedInPacket = false;
                bytes.release();
            }
        }
    }
}
