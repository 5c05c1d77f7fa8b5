package ballast.internal.server;

import ballast.internal.runtime.HttpMessages;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpServerUpgradeHandler;

/**
 * Lets a connection upgrade to HTTP/2 only with its first request, and only if that has no body. Any other is served as
 * HTTP/1.1. Netty would refuse the body, or buffer it where no limit applies.
 */
final class H2cUpgrade extends ChannelDuplexHandler {

    private final Runnable onUpgrade;
    private boolean first = true;

    private H2cUpgrade(Runnable onUpgrade) {
        this.onUpgrade = onUpgrade;
    }

    static void installIfEnabled(ChannelPipeline pipeline, Runnable onUpgrade) {
        ChannelHandlerContext upgrader = pipeline.context(HttpServerUpgradeHandler.class);
        if (upgrader != null) {
            pipeline.addBefore(upgrader.name(), "ballast.h2c", new H2cUpgrade(onUpgrade));
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (message instanceof HttpRequest request) {
            boolean mayUpgrade = first
                    && request.decoderResult().isSuccess()
                    && request.headers().contains(HttpHeaderNames.UPGRADE, "h2c", true)
                    && !HttpMessages.hasBody(request);
            first = false;
            if (!mayUpgrade) {
                context.pipeline().remove(HttpServerUpgradeHandler.class);
                context.pipeline().remove(this);
            }
        }
        context.fireChannelRead(message);
    }

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
        if (HttpMessages.switchesToHttp2(message)) {
            onUpgrade.run();
        }
        context.write(message, promise);
    }
}
