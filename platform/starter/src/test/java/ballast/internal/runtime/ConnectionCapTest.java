package ballast.internal.runtime;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.netty.NettyPipeline;

class ConnectionCapTest {

    private static final int MAX = 40;

    private final EmbeddedChannel listener = new EmbeddedChannel();
    private final SimpleMeterRegistry registry = new SimpleMeterRegistry();
    private final List<EmbeddedChannel> all = new ArrayList<>();

    @BeforeEach
    void install() {
        listener.freezeTime();
        listener.pipeline().addFirst(new ConnectionCap(listener, MAX, "api", registry));
    }

    @Test
    void silentConnectionsGoBeforeKeptAliveOnes() {
        answer(ask(connect()));
        connect(MAX + 1);
        assertThat(closed()).as("too new to be called silent").isEmpty();
        pass(250);
        connect(1);
        assertThat(closed()).isEqualTo(all.subList(1, 4));
        assertThat(registry.get("ballast.connections.evicted").counter().count())
                .isEqualTo(3);
    }

    @Test
    void newcomersDisplaceTheLongestIdleAndNotEachOther() {
        connect(MAX).forEach(ConnectionCapTest::ask);
        for (int n : List.of(7, 3, 1)) {
            answer(all.get(n));
            pass(1);
        }
        connect(2);
        assertThat(closed()).containsExactly(all.get(3), all.get(7));
    }

    @Test
    void aNewcomerIsRefusedOnlyWhileAllAreServing() {
        connect(MAX).forEach(ConnectionCapTest::ask);
        listener.inboundMessages().clear();
        EmbeddedChannel newcomer = new EmbeddedChannel();
        listener.writeInbound(newcomer);
        assertThat(newcomer.isOpen()).isFalse();
        assertThat(listener.inboundMessages()).isEmpty();
        assertThat(closed()).isEmpty();
        assertThat(registry.get("ballast.connections.refused").counter().count())
                .isOne();
        all.getFirst().close();
        connect(1);
        assertThat(listener.inboundMessages()).hasSize(1);
    }

    @Test
    void oneThatBeginsARequestAfterItWasChosenIsSpared() {
        connect(MAX);
        pass(250);
        connect(1);
        ask(all.getFirst());
        assertThat(closed()).isEmpty();
    }

    @Test
    void aBurstOfCallersPausesAcceptingOnlyUntilTheyHaveSpoken() {
        connect(MAX + ConnectionCap.MAX_OVER);
        assertThat(listener.config().isAutoRead()).isFalse();
        all.forEach(ConnectionCapTest::ask);
        pass(2);
        assertThat(listener.config().isAutoRead()).isTrue();
        assertThat(closed()).isEmpty();
    }

    @Test
    void aSilentFloodIsWaitedForOnceAndNotForEachCapful() {
        connect(MAX + ConnectionCap.MAX_OVER);
        pass(250);
        assertThat(listener.config().isAutoRead())
                .as("until the loops have closed some")
                .isFalse();
        assertThat(closed()).hasSize(ConnectionCap.MAX_OVER);
        pass(2);
        for (int i = 0; i < 5 * MAX; i++) {
            assertThat(listener.config().isAutoRead()).isTrue();
            connect(1);
            assertThat(closed()).hasSize(all.size() - MAX);
        }
    }

    private void pass(long millis) {
        listener.advanceTimeBy(millis, MILLISECONDS);
        listener.runPendingTasks();
    }

    @CanIgnoreReturnValue
    private List<EmbeddedChannel> connect(int count) {
        return Stream.generate(this::connect).limit(count).toList();
    }

    private EmbeddedChannel connect() {
        EmbeddedChannel channel = new EmbeddedChannel();
        channel.pipeline().addLast(NettyPipeline.HttpCodec, new ChannelInboundHandlerAdapter());
        listener.writeInbound(channel);
        ConnectionCap.watchRequests(channel);
        all.add(channel);
        return channel;
    }

    @CanIgnoreReturnValue
    private static EmbeddedChannel ask(EmbeddedChannel channel) {
        channel.pipeline().fireChannelRead(new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, "/"));
        return channel;
    }

    private static void answer(EmbeddedChannel channel) {
        channel.writeOutbound(LastHttpContent.EMPTY_LAST_CONTENT);
    }

    private List<EmbeddedChannel> closed() {
        all.forEach(EmbeddedChannel::runPendingTasks);
        return all.stream().filter(channel -> !channel.isOpen()).toList();
    }
}
