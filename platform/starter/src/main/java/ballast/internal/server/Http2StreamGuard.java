package ballast.internal.server;

import ballast.internal.runtime.HttpMessages;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.netty.handler.codec.http2.DefaultHttp2ResetFrame;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2ResetFrame;
import io.netty.handler.codec.http2.Http2Stream;
import io.netty.handler.codec.http2.Http2StreamChannel;
import io.netty.util.ReferenceCountUtil;
import java.net.InetSocketAddress;

/** What an HTTP/2 stream needs besides its {@link ConnectionGuard}. */
final class Http2StreamGuard extends ChannelDuplexHandler {

    // A stream's channel and pipeline, and the request that they still refer to.
    private static final long STREAM_BYTES = 16 * 1024;

    private final BareErrors errors;
    private final StreamBudget budget;

    Http2StreamGuard(BareErrors errors, StreamBudget budget) {
        this.errors = errors;
        this.budget = budget;
    }

    /** Reactor Netty refuses a request that is marked as too long only on HTTP/1. */
    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (message instanceof HttpRequest request && request.decoderResult().isFailure()) {
            int status = request.decoderResult().cause() instanceof TooLongHttpLineException ? 414 : 431;
            Object refusal = errors.refuse(request, status);
            ReferenceCountUtil.release(request);
            context.channel().config().setAutoRead(true);
            context.writeAndFlush(refusal);
        } else {
            context.fireChannelRead(message);
        }
    }

    /** Netty would keep a cancelled stream open until the handler had read its body. */
    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof Http2ResetFrame) {
            // As a task, when the stream counts as closed, so that no reset is sent in return.
            context.executor().execute(context::close);
        }
        context.fireUserEventTriggered(event);
    }

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
        if (HttpMessages.endsReply(message)) {
            context.executor().execute(() -> chargeIfUnsent(context));
        }
        context.write(message, promise);
    }

    /**
     * A request ends when its reply is handed over. On HTTP/1 the kernel then takes it, but here flow control can keep it
     * in this process, for every stream of every connection.
     */
    private void chargeIfUnsent(ChannelHandlerContext context) {
        Http2StreamChannel stream = (Http2StreamChannel) context.channel();
        long unsent = CallerConnection.unsentBytes(stream);
        if (stream.isOpen() && unsent > 0) {
            String peer = stream.remoteAddress() instanceof InetSocketAddress address ? address.getHostString() : "";
            StreamBudget.Permit permit = budget.backlogOnly(
                    peer, () -> stream.eventLoop().execute(() -> stream.unsafe().closeForcibly()));
            stream.closeFuture().addListener(_ -> {
                permit.dispose();
                // Netty sends no reset once the last frame is queued, and would keep the reply for ever.
                if (stream.stream().state() != Http2Stream.State.CLOSED) {
                    stream.parent()
                            .writeAndFlush(new DefaultHttp2ResetFrame(Http2Error.CANCEL).stream(stream.stream()));
                }
            });
            permit.setBacklog(STREAM_BYTES + WriteBacklog.weigh(unsent));
        }
    }
}
