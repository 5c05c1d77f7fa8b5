package ballast.internal.server;

import ballast.internal.runtime.LoopTimer;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufHolder;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http2.Http2StreamChannel;
import java.time.Duration;
import reactor.core.Disposable;

/** Charges a stream for what waits behind a reader that is not keeping up. */
final class WriteBacklog extends ChannelDuplexHandler {

    // An idle stream's charge covers this much.
    static final int FREE_BYTES = 4 * 1024;

    // Nothing tells when a backlog below Netty's high water mark has gone.
    private static final Duration RECHECK = Duration.ofSeconds(1);
    // The kernel would queue up to 4 MB for each stalled reader, unseen and out of the container's memory.
    private static final long MAX_UNSENT_IN_KERNEL = 64 * 1024;
    // By name, since epoll is only there at run time. Other transports ignore it.
    private static final ChannelOption<Long> TCP_NOTSENT_LOWAT =
            ChannelOption.valueOf("io.netty.channel.epoll.EpollChannelOption#TCP_NOTSENT_LOWAT");
    // What a stalled stream's source has read ahead, which cannot be seen from here. A decoded upstream reply's is
    // most.
    private static final long READ_AHEAD_BYTES = 1024 * 1024;

    private final Channel channel;
    private final StreamBudget.Permit permit;
    private final LoopTimer recheck;
    private boolean checking;
    private boolean charged;
    // Behind at a recheck. A moment behind, as after a broadcast, leaves no time to read ahead.
    private boolean stalled;
    private long written;

    private WriteBacklog(Channel channel, StreamBudget.Permit permit) {
        this.channel = channel;
        this.permit = permit;
        this.recheck = new LoopTimer(channel.eventLoop(), () -> {
            stalled = !channel.isWritable();
            check();
        });
    }

    /** Until the result is disposed. */
    static Disposable charge(Channel channel, StreamBudget.Permit permit) {
        WriteBacklog backlog = new WriteBacklog(channel, permit);
        channel.pipeline().addFirst(backlog);
        return () -> CallerConnection.remove(channel, backlog);
    }

    /** The budget is sized by the heap, and Netty's buffers are in direct memory, which is a third of that. */
    static long weigh(long directBytes) {
        return 3 * directBytes;
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        recheck.dispose();
        // The connection's later replies rely on the kernel to take them.
        if (written > MAX_UNSENT_IN_KERNEL && !(channel instanceof Http2StreamChannel)) {
            limitKernel(0);
        }
    }

    /** The kernel is limited only now, which spares a short reply the system calls. */
    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
        if (written <= MAX_UNSENT_IN_KERNEL) {
            written += message instanceof ByteBufHolder frame
                    ? frame.content().readableBytes()
                    : message instanceof ByteBuf bytes ? bytes.readableBytes() : 0;
            if (written > MAX_UNSENT_IN_KERNEL) {
                limitKernel(MAX_UNSENT_IN_KERNEL);
            }
        }
        context.write(message, promise);
    }

    private void limitKernel(long unsentBytes) {
        Channel socket = channel instanceof Http2StreamChannel ? channel.parent() : channel;
        try {
            socket.config().setOption(TCP_NOTSENT_LOWAT, unsentBytes);
        } catch (ChannelException _) {
            // The caller has hung up.
        }
    }

    @Override
    public void flush(ChannelHandlerContext context) {
        context.flush();
        if (!checking && CallerConnection.unsentBytes(channel) > FREE_BYTES) {
            checking = true;
            // As a task, since HTTP/2 delays a flush until its connection has been read.
            context.executor().execute(() -> {
                checking = false;
                check();
            });
        }
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (charged && channel.isWritable()) {
            check();
        }
        context.fireChannelWritabilityChanged();
    }

    private void check() {
        long unsent = CallerConnection.unsentBytes(channel);
        boolean wasCharged = charged;
        charged = unsent > FREE_BYTES;
        stalled &= !channel.isWritable();
        permit.setBacklog(charged ? weigh(unsent) + (stalled ? READ_AHEAD_BYTES : 0) : 0);
        if (charged && (!wasCharged || recheck.hasFired())) {
            recheck.setIn(RECHECK);
        }
    }
}
