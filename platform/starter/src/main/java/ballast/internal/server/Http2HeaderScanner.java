package ballast.internal.server;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2Flags;
import io.netty.handler.codec.http2.Http2FrameTypes;

/**
 * Follows the frame boundaries in a caller's bytes, to tell when it is part-way through its preface or a request's
 * headers. Netty's codec reports nothing until they are complete.
 */
final class Http2HeaderScanner {

    private static final int PREFACE_BYTES = 24;

    // The preface is scanned as if it were the payload of a last header frame.
    private int position = Http2CodecUtil.FRAME_HEADER_LENGTH;
    private int payloadLeft = PREFACE_BYTES;
    private boolean inHeaders = true;
    private boolean endsHeaders = true;
    private long completed;

    boolean isInHeaders() {
        return inHeaders;
    }

    /** How many header blocks have ended, which tells one from the next. */
    long completed() {
        return completed;
    }

    void scan(ByteBuf bytes) {
        int index = bytes.readerIndex();
        while (index < bytes.writerIndex()) {
            if (position < Http2CodecUtil.FRAME_HEADER_LENGTH) {
                readFrameHeader(bytes.getUnsignedByte(index++));
            } else {
                int skipped = Math.min(payloadLeft, bytes.writerIndex() - index);
                payloadLeft -= skipped;
                index += skipped;
            }
            if (position == Http2CodecUtil.FRAME_HEADER_LENGTH && payloadLeft == 0) {
                position = 0;
                if (endsHeaders) {
                    inHeaders = false;
                    completed++;
                }
            }
        }
    }

    /** Three bytes of length, the type, the flags, and four bytes of stream id. */
    private void readFrameHeader(int next) {
        switch (position++) {
            case 0, 1, 2 -> payloadLeft = payloadLeft << 8 | next;
            case 3 -> inHeaders |= next == Http2FrameTypes.HEADERS;
            case 4 -> endsHeaders = inHeaders && (next & Http2Flags.END_HEADERS) != 0;
            default -> {}
        }
    }
}
