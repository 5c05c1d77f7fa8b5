package ballast.internal.server;

import ballast.internal.runtime.HttpPipelines;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;

/**
 * HTTP/1.0 has no chunks, so a reply of unknown length ends when its connection closes. Until the last byte is out, any
 * close is a reset, even by the death of this process, so that a truncated reply cannot look complete.
 */
final class Http10Replies extends ChannelOutboundHandlerAdapter {

    // Values of SO_LINGER.
    private static final int RESET_ON_CLOSE = 0;
    private static final int ORDERLY_CLOSE = -1;

    private boolean unfinished;

    static void install(ChannelPipeline pipeline) {
        if (pipeline.get(Http10Replies.class) == null) {
            pipeline.addAfter(HttpPipelines.http1Codec(pipeline), "ballast.http10", new Http10Replies());
        }
    }

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
        if (message instanceof HttpResponse response && HttpUtil.isTransferEncodingChunked(response)) {
            HttpUtil.setTransferEncodingChunked(response, false);
            response.headers().set(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE);
            setUnfinished(context, true);
        }
        if (unfinished && message instanceof LastHttpContent) {
            // Uses a new promise, since the listeners of the given one may close the connection.
            context.write(message).addListener(sent -> {
                setUnfinished(context, !sent.isSuccess());
                context.channel().close();
                if (sent.isSuccess()) {
                    promise.trySuccess();
                } else {
                    promise.tryFailure(sent.cause());
                }
            });
        } else {
            context.write(message, promise);
        }
    }

    @Override
    public void close(ChannelHandlerContext context, ChannelPromise promise) {
        // Skips the TLS handler for an unfinished reply, since its close_notify would signal a clean end.
        (unfinished ? context.pipeline().firstContext() : context).close(promise);
    }

    private void setUnfinished(ChannelHandlerContext context, boolean unfinished) {
        this.unfinished = unfinished;
        if (context.channel().isActive()) {
            context.channel().config().setOption(ChannelOption.SO_LINGER, unfinished ? RESET_ON_CLOSE : ORDERLY_CLOSE);
        }
    }
}
