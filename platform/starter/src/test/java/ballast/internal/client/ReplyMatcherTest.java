package ballast.internal.client;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import java.net.ProtocolException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.netty.Connection;

class ReplyMatcherTest {

    private static final String OK = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";
    private static final String STRAY = "HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n";

    @AutoClose("finishAndReleaseAll")
    private final EmbeddedChannel channel = new EmbeddedChannel(new HttpClientCodec());

    @BeforeEach
    void install() {
        // Bound, so that the mark on a retired connection is kept.
        Connection.from(channel).bind();
        ReplyMatcher.install(channel);
    }

    @Test
    void eachRequestGetsItsReplyOnAConnectionThatIsKept() {
        for (int n = 0; n < 2; n++) {
            ReplyMatcher.install(channel);
            request();
            receive(OK.substring(0, 20));
            receive(OK.substring(20));
        }

        assertThat(statuses()).containsExactly(200, 200);
        assertThat(Connection.from(channel).isPersistent()).isTrue();
    }

    @Test
    void interimRepliesAreSkipped() {
        request();
        receive("HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 100 Continue\r\n\r\n" + OK);

        assertThat(statuses()).containsExactly(200);
        assertThat(channel.inboundMessages())
                .filteredOn(LastHttpContent.class::isInstance)
                .hasSize(1);
    }

    @Test
    void bytesOnAnIdleConnectionCloseIt() {
        receive("H");

        assertThat(channel.isOpen()).isFalse();
    }

    @Test
    void aSecondReplyInThePacketIsDropped() {
        request();
        receive(OK + STRAY);

        assertThat(statuses()).containsExactly(200);
        assertThat(channel.isOpen()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {OK + "HTT", "not HTTP at all\r\n\r\n"})
    void leftoverOrMalformedBytesKeepTheConnectionOutOfThePool(String packet) {
        request();
        receive(packet);

        assertThat(channel.inboundMessages()).isNotEmpty();
        assertThat(Connection.from(channel).isPersistent()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(ints = {99, 101, 1000})
    void aStatusThatNoCallExpectsFailsTheCall(int status) {
        request();

        assertThatThrownBy(() -> receive("HTTP/1.1 " + status + " Odd\r\n\r\n")).isInstanceOf(ProtocolException.class);
        assertThat(statuses()).isEmpty();
        assertThat(channel.isOpen()).isFalse();
    }

    @Test
    void aRequestIsNotSentWhileAnotherAwaitsItsReply() {
        request();
        channel.releaseOutbound();

        assertThat(request().isSuccess()).isFalse();
        assertThat(channel.outboundMessages()).isEmpty();
    }

    private ChannelFuture request() {
        return channel.writeAndFlush(
                new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, io.netty.handler.codec.http.HttpMethod.GET, "/"));
    }

    private void receive(String text) {
        channel.writeInbound(Unpooled.copiedBuffer(text, US_ASCII));
    }

    private List<Integer> statuses() {
        return channel.inboundMessages().stream()
                .filter(HttpResponse.class::isInstance)
                .map(reply -> ((HttpResponse) reply).status().code())
                .toList();
    }
}
