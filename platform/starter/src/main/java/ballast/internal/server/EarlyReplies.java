package ballast.internal.server;

import ballast.internal.runtime.HttpMessages;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Answers some of one connection's requests below Reactor Netty, while that keeps the replies in order. */
final class EarlyReplies extends ChannelDuplexHandler {

    private final BiFunction<HttpRequest, Channel, @Nullable FullHttpResponse> replies;
    private int unanswered;
    private @Nullable FullHttpResponse reply;

    /** @param replies gives a reply only to a request with no body */
    EarlyReplies(BiFunction<HttpRequest, Channel, @Nullable FullHttpResponse> replies) {
        this.replies = replies;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (message instanceof HttpRequest request) {
            // A caller that does not read its replies goes the ordinary way, which stops reading its requests.
            reply = unanswered == 0 && context.channel().isWritable()
                    ? replies.apply(request, context.channel())
                    : null;
            unanswered += reply == null ? 1 : 0;
        }
        if (reply == null) {
            context.fireChannelRead(message);
            return;
        }
        ReferenceCountUtil.release(message);
        if (message instanceof LastHttpContent) {
            FullHttpResponse whole = reply;
            reply = null;
            context.writeAndFlush(whole);
            context.read();
        }
    }

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
        if (HttpMessages.endsReply(message)) {
            unanswered--;
        }
        context.write(message, promise);
    }
}
