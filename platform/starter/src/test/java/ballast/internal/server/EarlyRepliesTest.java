package ballast.internal.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import org.junit.jupiter.api.Test;

class EarlyRepliesTest {
    private final EmbeddedChannel channel =
            new EmbeddedChannel(new EarlyReplies((request, _) -> request.uri().equals("/shed") ? reply(503) : null));

    @Test
    void anEarlyReplyTakesItsWholeRequestAndLeavesTheNextAlone() {
        send("/shed");
        assertThat(channel.<FullHttpResponse>readOutbound().status().code()).isEqualTo(503);
        assertThat(channel.inboundMessages()).isEmpty();

        send("/other");
        assertThat(channel.inboundMessages()).hasSize(2);
    }

    @Test
    void noReplyOvertakesThatOfAnEarlierRequest() {
        send("/other");
        channel.writeOutbound(reply(103));
        send("/shed");
        assertThat(channel.inboundMessages()).hasSize(4);

        channel.writeOutbound(reply(200), reply(503));
        send("/shed");
        assertThat(channel.inboundMessages()).hasSize(4);
    }

    @Test
    void repliesDoNotPileUpForACallerThatIsNotReading() {
        channel.unsafe().outboundBuffer().setUserDefinedWritability(1, false);
        send("/shed");

        assertThat(channel.outboundMessages()).isEmpty();
        assertThat(channel.inboundMessages()).hasSize(2);
    }

    private void send(String uri) {
        channel.writeInbound(
                new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, uri), LastHttpContent.EMPTY_LAST_CONTENT);
    }

    private static FullHttpResponse reply(int status) {
        return new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(status));
    }
}
