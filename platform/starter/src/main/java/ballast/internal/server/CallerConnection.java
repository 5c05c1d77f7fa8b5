package ballast.internal.server;

import ballast.internal.runtime.RequestLoops;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.EventLoop;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.Connection;
import reactor.netty.FutureMono;

/**
 * The connection that a request came on.
 *
 * @param channel null where Reactor Netty is not the server, as in a test that binds to the application context
 */
record CallerConnection(@Nullable Channel channel, EventLoop loop) {

    static CallerConnection of(ServerWebExchange exchange) {
        return exchange.getRequiredAttribute(CallerConnection.class.getName());
    }

    static void attachTo(ServerWebExchange exchange, RequestLoops loops) {
        Channel channel = channelOf(exchange);
        exchange.getAttributes()
                .put(
                        CallerConnection.class.getName(),
                        new CallerConnection(channel, channel == null ? loops.nearest() : channel.eventLoop()));
    }

    private static @Nullable Channel channelOf(ServerWebExchange exchange) {
        try {
            Object response = ServerHttpResponseDecorator.getNativeResponse(exchange.getResponse());
            return response instanceof Connection connection ? connection.channel() : null;
        } catch (IllegalStateException | IllegalArgumentException _) {
            // Spring throws this for a mock response.
            return null;
        }
    }

    boolean hasHungUp() {
        return channel != null && !channel.isActive();
    }

    boolean hasUnsentBytes() {
        return channel != null && unsentBytes(channel) > 0;
    }

    static long unsentBytes(Channel channel) {
        return channel.isWritable()
                ? channel.config().getWriteBufferHighWaterMark() + 1L - channel.bytesBeforeUnwritable()
                : channel.config().getWriteBufferLowWaterMark() + channel.bytesBeforeWritable();
    }

    /** On the channel's loop, where closing cannot empty the pipeline in between. */
    static void remove(Channel channel, ChannelHandler handler) {
        if (!channel.eventLoop().inEventLoop()) {
            channel.eventLoop().execute(() -> remove(channel, handler));
        } else if (channel.pipeline().context(handler) != null) {
            channel.pipeline().remove(handler);
        }
    }

    /** Takes the next buffer only when the socket has room. Reactor Netty alone would queue 128 of any size. */
    <T> Flux<T> paced(Flux<T> body) {
        Channel socket = channel;
        return socket == null
                ? body
                : body.concatMap(buffer -> socket.isWritable()
                        ? Mono.just(buffer)
                        : FutureMono.from(socket.writeAndFlush(Unpooled.EMPTY_BUFFER))
                                .thenReturn(buffer));
    }

    /** Aborts a reply that has begun, so that the caller cannot mistake it for a complete one. */
    Mono<Void> abort(Throwable error) {
        if (channel == null) {
            return Mono.error(error);
        }
        channel.flush().close();
        return Mono.empty();
    }
}
