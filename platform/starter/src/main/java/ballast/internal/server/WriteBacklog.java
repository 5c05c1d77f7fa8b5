package ballast.internal.server;

import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.handler.codec.http2.Http2StreamChannel;
import reactor.core.Disposable;

/** Charges a stream for what waits behind a reader that is not keeping up. */
final class WriteBacklog extends ChannelDuplexHandler {

    // What a stream may queue without charge. Netty's 64 KB, for every stream, would be more than all direct memory.
    private static final WriteBufferWaterMark WATER_MARK = new WriteBufferWaterMark(4 * 1024, 8 * 1024);
    // The kernel would queue up to 4 MB for each stalled reader, unseen and out of the container's memory.
    private static final long MAX_UNSENT_IN_KERNEL = 64 * 1024;
    // By name, since epoll is only there at run time. Other transports ignore it.
    private static final ChannelOption<Long> TCP_NOTSENT_LOWAT =
            ChannelOption.valueOf("io.netty.channel.epoll.EpollChannelOption#TCP_NOTSENT_LOWAT");
    // What a stalled stream's source has read ahead, which cannot be seen from here. A decoded upstream reply's is
    // most.
    private static final long READ_AHEAD_BYTES = 1024 * 1024;

    private final StreamBudget.Permit permit;
    private final WriteBufferWaterMark usual;
    private boolean checking;
    private boolean charged;

    private WriteBacklog(StreamBudget.Permit permit, WriteBufferWaterMark usual) {
        this.permit = permit;
        this.usual = usual;
    }

    /** Until the result is disposed. */
    static Disposable charge(Channel channel, StreamBudget.Permit permit) {
        WriteBacklog backlog = new WriteBacklog(permit, channel.config().getWriteBufferWaterMark());
        channel.config().setWriteBufferWaterMark(WATER_MARK);
        channel.pipeline().addFirst(backlog);
        Channel socket = channel instanceof Http2StreamChannel ? channel.parent() : channel;
        try {
            socket.config().setOption(TCP_NOTSENT_LOWAT, MAX_UNSENT_IN_KERNEL);
        } catch (ChannelException _) {
            // The caller has hung up.
        }
        return () -> CallerConnection.remove(channel, backlog);
    }

    /** The budget is sized by the heap, and Netty's buffers are in direct memory, which is a third of that. */
    static long weigh(long directBytes) {
        return 3 * directBytes;
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        context.channel().config().setWriteBufferWaterMark(usual);
    }

    @Override
    public void flush(ChannelHandlerContext context) {
        context.flush();
        if (!checking && !context.channel().isWritable()) {
            checking = true;
            // As a task, since HTTP/2 delays a flush until its connection has been read.
            context.executor().execute(() -> {
                checking = false;
                check(context.channel());
            });
        }
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (charged) {
            check(context.channel());
        }
        context.fireChannelWritabilityChanged();
    }

    private void check(Channel channel) {
        charged = !channel.isWritable();
        permit.setBacklog(charged ? READ_AHEAD_BYTES + weigh(channel.bytesBeforeWritable()) : 0);
    }
}
