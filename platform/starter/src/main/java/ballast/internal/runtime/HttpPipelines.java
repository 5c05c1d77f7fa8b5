package ballast.internal.runtime;

import static java.util.Objects.requireNonNull;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http2.Http2FrameCodec;
import io.netty.handler.codec.http2.Http2StreamChannel;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.netty.ConnectionObserver;
import reactor.netty.NettyPipeline;
import reactor.netty.http.server.HttpServer;

/** Where and when handlers can join a server's pipeline, which Reactor Netty builds differently for each protocol. */
public final class HttpPipelines {

    private HttpPipelines() {}

    /** Runs once the connection is known to speak HTTP/1, before its first byte is decoded. */
    public static void onHttp1(Channel channel, Runnable action) {
        ChannelPipeline pipeline = channel.pipeline();
        String negotiator = negotiator(pipeline);
        if (negotiator == null) {
            runIfHttp1(pipeline, action);
            return;
        }
        // The negotiator passes nothing on until it has chosen a codec.
        pipeline.addAfter(negotiator, null, new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object message) {
                runIfHttp1(pipeline, action);
                context.fireChannelRead(message);
                if (!context.isRemoved()) {
                    pipeline.remove(this);
                }
            }
        });
    }

    /** Each HTTP/2 stream is a channel of its own. The action runs before its request is decoded. */
    public static HttpServer onHttp2Stream(HttpServer server, Consumer<Channel> action) {
        return server.childObserve((connection, state) -> {
            if (state.equals(ConnectionObserver.State.CONNECTED)
                    && connection.channel() instanceof Http2StreamChannel) {
                action.accept(connection.channel());
            }
        });
    }

    /** The handler that would get HTTP/2's first byte, or null if this connection cannot speak it. */
    public static @Nullable String http2Entry(ChannelPipeline pipeline) {
        return pipeline.get(Http2FrameCodec.class) != null ? NettyPipeline.HttpCodec : negotiator(pipeline);
    }

    /** With h2c enabled, the codec does not have its usual name. */
    public static String http1Codec(ChannelPipeline pipeline) {
        return pipeline.get(NettyPipeline.HttpCodec) != null
                ? NettyPipeline.HttpCodec
                : requireNonNull(pipeline.context(HttpServerCodec.class)).name();
    }

    private static void runIfHttp1(ChannelPipeline pipeline, Runnable action) {
        if (pipeline.get(Http2FrameCodec.class) == null) {
            action.run();
        }
    }

    private static @Nullable String negotiator(ChannelPipeline pipeline) {
        if (pipeline.get(NettyPipeline.H2CUpgradeHandler) != null) {
            return NettyPipeline.H2CUpgradeHandler;
        }
        return pipeline.get(NettyPipeline.H2OrHttp11Codec) != null ? NettyPipeline.H2OrHttp11Codec : null;
    }
}
