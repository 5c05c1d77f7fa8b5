package ballast.internal.server;

import static io.netty.handler.codec.http2.Http2Flags.END_HEADERS;
import static io.netty.handler.codec.http2.Http2FrameTypes.CONTINUATION;
import static io.netty.handler.codec.http2.Http2FrameTypes.DATA;
import static io.netty.handler.codec.http2.Http2FrameTypes.HEADERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class Http2HeaderScannerTest {

    private final Http2HeaderScanner scanner = new Http2HeaderScanner();

    @ParameterizedTest
    @ValueSource(ints = {1, 7, 100_000})
    void headersLastUntilTheirFinalByteHoweverTheBytesAreSplit(int step) {
        assertThat(inHeadersAfter(zeros(23), step)).isTrue();
        assertThat(inHeadersAfter(zeros(1), step)).isFalse();
        assertThat(inHeadersAfter(frame(DATA, END_HEADERS, 70_000).writeZero(70_000), step))
                .isFalse();
        assertThat(inHeadersAfter(frame(HEADERS, 0, 0), step)).isTrue();
        assertThat(inHeadersAfter(frame(CONTINUATION, END_HEADERS, 300).writeZero(299), step))
                .isTrue();
        assertThat(inHeadersAfter(zeros(1), step)).isFalse();
        assertThat(scanner.completed()).isEqualTo(2);
    }

    private boolean inHeadersAfter(ByteBuf bytes, int step) {
        while (bytes.isReadable()) {
            scanner.scan(bytes.readSlice(Math.min(step, bytes.readableBytes())));
        }
        return scanner.isInHeaders();
    }

    private static ByteBuf zeros(int count) {
        return Unpooled.buffer().writeZero(count);
    }

    private static ByteBuf frame(int type, int flags, int length) {
        return Unpooled.buffer()
                .writeMedium(length)
                .writeByte(type)
                .writeByte(flags)
                .writeInt(1);
    }
}
