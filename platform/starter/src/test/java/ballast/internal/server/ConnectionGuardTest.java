package ballast.internal.server;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ballast.internal.core.Cause;
import ballast.internal.core.ProblemReporter;
import ballast.internal.settings.HttpSettings;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelPromise;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.concurrent.MockTicker;
import io.netty.util.concurrent.Ticker;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.context.properties.bind.Binder;
import reactor.netty.NettyPipeline;

class ConnectionGuardTest {

    private static final HttpSettings HTTP = new Binder().bindOrCreate("none", HttpSettings.class);
    private static final String GET = "GET / HTTP/1.1\r\n\r\n";
    private static final String HALF_A_POST = "POST / HTTP/1.1\r\nContent-Length: 2\r\n\r\na";

    private final MockTicker ticker = Ticker.newMockTicker();

    @AutoClose("finishAndReleaseAll")
    private final HalfClosable channel = new HalfClosable(ticker);

    @BeforeEach
    void install() {
        // The limits are the guard's to enforce.
        channel.pipeline().addLast(NettyPipeline.HttpCodec, new HttpServerCodec(100_000, 100_000, 100_000));
        ConnectionGuard.install(channel, HTTP, new BareErrors(new ProblemReporter(new SimpleMeterRegistry()), null));
    }

    @Test
    void anIdleConnectionIsClosedSilently() {
        assertClosesIn(HTTP.idleTimeout());
        assertThat(sent()).isEmpty();
    }

    @Test
    void aClosedConnectionLeavesNoTimerBehind() {
        assertThat(channel.runScheduledPendingTasks()).isPositive();

        channel.pipeline().close();

        assertThat(channel.runScheduledPendingTasks()).isEqualTo(-1);
    }

    @Test
    void dribbledHeadersGetA408CountedFromTheirFirstByte() {
        receive("GET / HT");
        pass(HTTP.headerTimeout().minusNanos(1));
        receive("TP/1.1\r\n");
        assertThat(sent()).isEmpty();

        pass(Duration.ofNanos(1));

        assertThat(sent()).startsWith("HTTP/1.1 408");
        assertThat(channel.isOutputShutdown()).isTrue();
    }

    @Test
    void aCloseWaitsForAnUploadForAtMostFiveSeconds() {
        receive(HALF_A_POST);
        reply(HttpResponseStatus.OK);
        channel.pipeline().close();

        assertClosesIn(Duration.ofSeconds(5));
    }

    @Test
    void idleTimeCountsOnlyFromTheLastOfThePipelinedReplies() {
        receive(GET);
        assertThat(channel.config().isAutoRead()).isTrue();
        receive(GET);
        assertThat(channel.config().isAutoRead()).isFalse();
        reply(HttpResponseStatus.OK);
        pass(Duration.ofDays(1));
        reply(HttpResponseStatus.OK);

        assertClosesIn(HTTP.idleTimeout());
    }

    @Test
    void aSlowReaderIsNotIdleUntilItsReplyHasLeft() {
        receive(GET);
        channel.write(new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK));
        pass(Duration.ofSeconds(20));
        channel.flush();

        assertClosesIn(HTTP.idleTimeout());
    }

    @Test
    void anInterimReplyAnswersNothing() {
        receive(HALF_A_POST);
        reply(HttpResponseStatus.CONTINUE);
        pass(Duration.ofDays(1));

        assertThat(channel.isOpen()).isTrue();
    }

    @Test
    void anUploadAfterItsReplyHasTheBodyTimeOut() {
        receive(HALF_A_POST);
        reply(HttpResponseStatus.OK);

        assertClosesIn(HTTP.bodyTimeout());
    }

    @Test
    void onceThatUploadEndsTheConnectionIsIdle() {
        receive(HALF_A_POST);
        reply(HttpResponseStatus.OK);
        receive("b");

        assertClosesIn(HTTP.idleTimeout());
    }

    @Test
    void aCloseWaitsForTheUploadSoThatTheReplyIsNotReset() {
        receive(HALF_A_POST);
        reply(HttpResponseStatus.OK);
        channel.releaseInbound();
        channel.config().setAutoRead(false);

        ChannelFuture closed = channel.pipeline().close();
        assertThat(channel.isOutputShutdown()).isTrue();
        assertThat(channel.config().isAutoRead()).isTrue();
        assertThat(closed.isDone()).isFalse();
        receive("b");

        assertThat(closed.isSuccess()).isTrue();
        assertThat(channel.isOpen()).isFalse();
        assertThat(channel.inboundMessages()).isEmpty();
    }

    @Test
    void aMalformedChunkFailsTheBodyAndEndsTheConnectionAfterTheReply() {
        assertThatThrownBy(() -> receive("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n"))
                .hasFieldOrPropertyWithValue("reason", Cause.BAD_REQUEST);
        assertThat(channel.inboundMessages()).noneMatch(LastHttpContent.class::isInstance);

        reply(HttpResponseStatus.BAD_REQUEST);

        assertThat(sent()).contains("connection: close", "application/problem+json");
        assertThat(channel.isOutputShutdown()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void theRequestLineAndEachHeaderMayBeExactlyAsLongAsTheirLimits(int over) {
        receive("GET /" + "a".repeat(16_384 - "GET / HTTP/1.1".length() + over) + " HTTP/1.1\r\n\r\n");
        receive("GET / HTTP/1.1\r\nx: " + "a".repeat(16_383 + over) + "\r\n\r\n");

        assertThat(channel.inboundMessages())
                .filteredOn(HttpRequest.class::isInstance)
                .map(request -> ((HttpRequest) request).decoderResult().isSuccess())
                .containsExactly(over == 0, over == 0);
    }

    @Test
    void aLaterVersionOfHttpIsRefusedAsHttp11() {
        receive("GET / HTTP/2.0\r\n\r\n");

        HttpRequest request = channel.readInbound();
        assertThat(request.decoderResult().isFailure()).isTrue();
        assertThat(request.protocolVersion()).isEqualTo(HttpVersion.HTTP_1_1);
    }

    private void receive(String text) {
        channel.writeInbound(Unpooled.copiedBuffer(text, US_ASCII));
    }

    private void reply(HttpResponseStatus status) {
        channel.writeOutbound(new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status));
    }

    private String sent() {
        StringBuilder text = new StringBuilder();
        for (ByteBuf bytes = channel.readOutbound(); bytes != null; bytes = channel.readOutbound()) {
            text.append(bytes.toString(US_ASCII));
            bytes.release();
        }
        return text.toString();
    }

    private void pass(Duration time) {
        ticker.advance(time.toNanos(), NANOSECONDS);
        channel.runPendingTasks();
    }

    private void assertClosesIn(Duration time) {
        pass(time.minusNanos(1));
        assertThat(channel.isOpen()).isTrue();
        pass(Duration.ofNanos(1));
        assertThat(channel.isOpen()).isFalse();
    }

    /** Like a socket, it can close its output alone. */
    private static final class HalfClosable extends EmbeddedChannel implements DuplexChannel {

        private boolean outputShutdown;

        HalfClosable(Ticker ticker) {
            super(EmbeddedChannel.builder().ticker(ticker));
        }

        @Override
        public boolean isOutputShutdown() {
            return outputShutdown;
        }

        @Override
        public ChannelFuture shutdownOutput() {
            return shutdownOutput(newPromise());
        }

        @Override
        public ChannelFuture shutdownOutput(ChannelPromise promise) {
            outputShutdown = true;
            return promise.setSuccess();
        }

        @Override
        public boolean isInputShutdown() {
            return false;
        }

        @Override
        public ChannelFuture shutdownInput() {
            throw new UnsupportedOperationException();
        }

        @Override
        public ChannelFuture shutdownInput(ChannelPromise promise) {
            throw new UnsupportedOperationException();
        }

        @Override
        public boolean isShutdown() {
            return false;
        }

        @Override
        public ChannelFuture shutdown() {
            throw new UnsupportedOperationException();
        }

        @Override
        public ChannelFuture shutdown(ChannelPromise promise) {
            throw new UnsupportedOperationException();
        }
    }
}
