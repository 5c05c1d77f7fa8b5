package ballast.internal.server;

import ballast.internal.runtime.LoopTimer;
import ballast.internal.settings.HttpSettings;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http2.DefaultHttp2GoAwayFrame;
import io.netty.handler.codec.http2.DefaultHttp2PingFrame;
import io.netty.handler.codec.http2.DefaultHttp2WindowUpdateFrame;
import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2FrameCodec;
import java.io.IOException;
import javax.net.ssl.SSLException;

/**
 * Limits what an HTTP/2 connection can do outside its streams: idle, send headers slowly, or die unnoticed. It sits
 * before the codec. Each stream has a {@link ConnectionGuard} of its own.
 */
public final class Http2Guard extends ChannelInboundHandlerAdapter {

    private final HttpSettings settings;
    private final Channel channel;
    private final Http2HeaderScanner scanner = new Http2HeaderScanner();
    private final LoopTimer idleTimer;
    private final LoopTimer headerTimer;
    private final KeepAlive keepAlive;

    private int streams;
    private boolean started;
    private long timedHeaders = -1;

    Http2Guard(Channel channel, HttpSettings settings) {
        this.settings = settings;
        this.channel = channel;
        idleTimer = new LoopTimer(channel.eventLoop(), () -> close(Http2Error.NO_ERROR));
        headerTimer = new LoopTimer(channel.eventLoop(), () -> close(Http2Error.ENHANCE_YOUR_CALM));
        keepAlive = new KeepAlive(
                channel,
                settings.streamSilence(),
                () -> channel.writeAndFlush(new DefaultHttp2PingFrame(0)),
                () -> close(Http2Error.NO_ERROR));
    }

    /** Asks the caller to use another connection. Requests that it has already sent are still served. */
    public static void goAway(Channel connection) {
        Http2FrameCodec codec = connection.pipeline().get(Http2FrameCodec.class);
        if (codec != null && !codec.connection().goAwaySent()) {
            connection.writeAndFlush(
                    new DefaultHttp2GoAwayFrame(Http2Error.NO_ERROR).setExtraStreamIds(Integer.MAX_VALUE));
        }
    }

    void opened(Channel stream) {
        streams++;
        idleTimer.pause();
        stream.closeFuture().addListener(_ -> {
            if (--streams == 0) {
                idleTimer.setIn(settings.idleTimeout());
            }
        });
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        idleTimer.setIn(settings.idleTimeout());
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        idleTimer.dispose();
        headerTimer.dispose();
        keepAlive.dispose();
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        scanner.scan((ByteBuf) message);
        if (!scanner.isInHeaders()) {
            headerTimer.pause();
        } else if (timedHeaders != scanner.completed()) {
            timedHeaders = scanner.completed();
            headerTimer.setIn(settings.headerTimeout());
        }
        context.fireChannelRead(message);
        if (!started && isHttp2()) {
            started = true;
            channel.pipeline().addLast(new CallerErrors());
            // By default all streams share one stream's window, so one unread body would stop every other upload.
            long window = (long) settings.http2MaxConcurrentStreams() * Http2CodecUtil.DEFAULT_WINDOW_SIZE;
            channel.writeAndFlush(new DefaultHttp2WindowUpdateFrame(Math.clamp(window, 1, Integer.MAX_VALUE / 2)));
        }
        if (started) {
            keepAlive.peerIsAlive();
        }
    }

    /** A ping would wait behind a large reply, so a slow reader shows that it is alive by taking some of it. */
    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (started && channel.isWritable()) {
            keepAlive.peerIsAlive();
        }
        context.fireChannelWritabilityChanged();
    }

    private boolean isHttp2() {
        return channel.pipeline().get(Http2FrameCodec.class) != null;
    }

    /** Closes from below the codec, which would wait for every stream to end. */
    private void close(Http2Error reason) {
        if (started) {
            channel.writeAndFlush(new DefaultHttp2GoAwayFrame(reason));
        }
        ChannelHandlerContext context = channel.pipeline().context(this);
        if (context != null) {
            context.close();
        }
    }

    /** Netty closes a broken or misbehaving connection by itself, but would also log a stack trace for each. */
    private static final class CallerErrors extends ChannelInboundHandlerAdapter {

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable error) {
            boolean byCaller = error instanceof IOException
                    || error.getCause() instanceof SSLException
                    || Http2CodecUtil.getEmbeddedHttp2Exception(error) != null;
            if (!byCaller) {
                context.fireExceptionCaught(error);
            }
        }
    }
}
