package ballast.internal.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import ballast.testing.Response;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.DefaultHttp2HeadersDecoder;
import io.netty.handler.codec.http2.DefaultHttp2HeadersEncoder;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Flags;
import io.netty.handler.codec.http2.Http2FrameTypes;
import io.netty.handler.codec.http2.Http2Headers;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** One HTTP/2 connection, frame by frame. It grants no flow-control window beyond the first. */
final class Http2Wire implements AutoCloseable {
    private static final int MAX_FRAME = 16_384;

    record Frame(int type, int flags, int stream, ByteBuffer payload, Map<String, List<String>> headers) {}

    private final Socket socket;
    private final DefaultHttp2HeadersEncoder encoder = new DefaultHttp2HeadersEncoder((_, _) -> true, true);
    private final DefaultHttp2HeadersDecoder decoder = new DefaultHttp2HeadersDecoder();
    private final List<Frame> received = new ArrayList<>();
    private int lastStream = -1;
    boolean answersPings = true;

    Http2Wire(Socket socket) throws IOException {
        this.socket = socket;
        socket.setSoTimeout(30_000);
        socket.setTcpNoDelay(true);
        socket.getOutputStream().write("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".getBytes(UTF_8));
        send(Http2FrameTypes.SETTINGS, 0, 0, new byte[0]);
    }

    /** Starts a request with a token, and returns its stream. Only a GET ends with its headers. */
    @CanIgnoreReturnValue
    int start(String method, String path, String... namesAndValues) throws IOException, Http2Exception {
        Http2Headers headers = new DefaultHttp2Headers()
                .method(method)
                .path(path)
                .scheme("http")
                .authority("test")
                .add("authorization", "Bearer demo");
        for (int i = 0; i < namesAndValues.length; i += 2) {
            headers.add(namesAndValues[i], namesAndValues[i + 1]);
        }
        lastStream += 2;
        ByteBuf block = Unpooled.buffer();
        encoder.encodeHeaders(lastStream, headers, block);
        byte[] bytes = ByteBufUtil.getBytes(block);
        for (int from = 0; from < bytes.length; from += MAX_FRAME) {
            int to = Math.min(bytes.length, from + MAX_FRAME);
            int flags = (to == bytes.length ? Http2Flags.END_HEADERS : 0)
                    | (from == 0 && method.equals("GET") ? Http2Flags.END_STREAM : 0);
            int type = from == 0 ? Http2FrameTypes.HEADERS : Http2FrameTypes.CONTINUATION;
            send(type, flags, lastStream, Arrays.copyOfRange(bytes, from, to));
        }
        return lastStream;
    }

    Response get(String path, String... namesAndValues) throws IOException, Http2Exception {
        return reply(start("GET", path, namesAndValues));
    }

    void send(int type, int flags, int stream, byte[] payload) throws IOException {
        socket.getOutputStream()
                .write(ByteBuffer.allocate(9 + payload.length)
                        .putInt(payload.length << 8 | type)
                        .put((byte) flags)
                        .putInt(stream)
                        .put(payload)
                        .array());
    }

    void cancel(int stream) throws IOException {
        send(Http2FrameTypes.RST_STREAM, 0, stream, new byte[] {0, 0, 0, 8});
    }

    Response reply(int stream) throws IOException, Http2Exception {
        await(frame -> frame.stream() == stream && (frame.flags() & Http2Flags.END_STREAM) != 0);
        Map<String, List<String>> headers =
                await(Http2FrameTypes.HEADERS, stream).headers();
        StringBuilder body = new StringBuilder();
        received.stream()
                .filter(frame -> frame.stream() == stream && frame.type() == Http2FrameTypes.DATA)
                .forEach(frame -> body.append(new String(frame.payload().array(), UTF_8)));
        return new Response(Integer.parseInt(headers.get(":status").getFirst()), headers, body.toString());
    }

    @CanIgnoreReturnValue
    Frame await(int type, int stream) throws IOException, Http2Exception {
        return await(frame -> frame.type() == type && frame.stream() == stream);
    }

    /** The first such frame, past or to come. */
    @CanIgnoreReturnValue
    Frame await(Predicate<Frame> wanted) throws IOException, Http2Exception {
        for (int i = 0; ; i++) {
            if (i == received.size()) {
                received.add(read());
            }
            if (wanted.test(received.get(i))) {
                return received.get(i);
            }
        }
    }

    long count(Predicate<Frame> wanted) {
        return received.stream().filter(wanted).count();
    }

    /** Waits for a GOAWAY and then for the connection to close, and returns the error code. */
    int awaitClose() throws IOException, Http2Exception {
        int code = await(Http2FrameTypes.GO_AWAY, 0).payload().getInt(4);
        socket.getInputStream().readAllBytes();
        return code;
    }

    private Frame read() throws IOException, Http2Exception {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        int lengthAndType = in.readInt();
        int type = lengthAndType & 0xff;
        int flags = in.readUnsignedByte();
        int stream = in.readInt();
        byte[] payload = in.readNBytes(lengthAndType >>> 8);
        Map<String, List<String>> headers = new HashMap<>();
        if (type == Http2FrameTypes.HEADERS) {
            decoder.decodeHeaders(stream, Unpooled.wrappedBuffer(payload))
                    .forEach(header -> headers.put(
                            header.getKey().toString(),
                            List.of(header.getValue().toString())));
        } else if (type == Http2FrameTypes.PING && answersPings) {
            send(type, Http2Flags.ACK, 0, payload);
        }
        return new Frame(type, flags, stream, ByteBuffer.wrap(payload), headers);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
