package ballast.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import ballast.internal.core.BodyMemory;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.compression.DecompressionException;
import io.netty.handler.codec.compression.JdkZlibDecoder;
import io.netty.handler.codec.compression.ZlibWrapper;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import org.springframework.core.codec.DecodingException;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.client.reactive.ClientHttpResponse;
import org.springframework.http.client.reactive.ClientHttpResponseDecorator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A gzip or deflate reply, inflated only as fast as it is read. Netty's own handler inflates all that arrives, which can
 * be a thousand times its size, and takes a cut body for a whole one.
 */
final class DecompressedResponse extends ClientHttpResponseDecorator {
    // Inflates to half a megabyte at the most.
    private static final int SLICE_BYTES = 512;
    // A gzip member that contains "!". Appended to the body, it decodes correctly only if the body was not truncated.
    private static final byte[] END_MARKER = HexFormat.of().parseHex("1f8b08000000000000ff530400d3ff6b9e01000000");

    private final boolean gzip;
    private final HttpHeaders headers;

    private DecompressedResponse(ClientHttpResponse response, boolean gzip) {
        super(response);
        this.gzip = gzip;
        HttpHeaders decoded = HttpHeaders.copyOf(response.getHeaders());
        decoded.remove(HttpHeaders.CONTENT_ENCODING);
        decoded.remove(HttpHeaders.CONTENT_LENGTH);
        headers = HttpHeaders.readOnlyHttpHeaders(decoded);
    }

    static ClientHttpResponse ifCompressed(ClientHttpResponse response) {
        String encoding = response.getHeaders().getFirst(HttpHeaders.CONTENT_ENCODING);
        // A range of a compressed body cannot be inflated by itself.
        if (encoding == null || response.getStatusCode().value() == 206) {
            return response;
        }
        return switch (encoding.toLowerCase(Locale.ROOT)) {
            case "gzip", "x-gzip" -> new DecompressedResponse(response, true);
            case "deflate" -> new DecompressedResponse(response, false);
            default -> response;
        };
    }

    @Override
    public HttpHeaders getHeaders() {
        return headers;
    }

    @Override
    public Flux<DataBuffer> getBody() {
        return Flux.using(
                        Inflation::new,
                        inflation -> super.getBody()
                                .map(BodyMemory::onHeap)
                                .concatMapIterable(DecompressedResponse::slices, 1)
                                .concatMapIterable(inflation::inflate, 1)
                                .concatWith(Mono.fromRunnable(inflation::requireWhole)),
                        Inflation::close)
                .onErrorMap(DecompressionException.class, e -> new DecodingException("Bad compressed body", e));
    }

    private static List<ByteBuf> slices(DataBuffer buffer) {
        List<ByteBuf> slices = new ArrayList<>();
        while (buffer.readableByteCount() > 0) {
            byte[] slice = new byte[Math.min(SLICE_BYTES, buffer.readableByteCount())];
            buffer.read(slice);
            slices.add(Unpooled.wrappedBuffer(slice));
        }
        return slices;
    }

    private final class Inflation {
        private final JdkZlibDecoder decoder =
                new JdkZlibDecoder(gzip ? ZlibWrapper.GZIP : ZlibWrapper.ZLIB_OR_NONE, gzip, 0);
        private final EmbeddedChannel channel = new EmbeddedChannel(decoder);
        private boolean started;

        List<DataBuffer> inflate(ByteBuf slice) {
            started = true;
            channel.writeInbound(slice);
            List<DataBuffer> inflated = new ArrayList<>();
            for (ByteBuf next = channel.readInbound(); next != null; next = channel.readInbound()) {
                inflated.add(DefaultDataBufferFactory.sharedInstance.wrap(ByteBufUtil.getBytes(next)));
                next.release();
            }
            return inflated;
        }

        void requireWhole() {
            if (started && !(gzip ? endsWithWholeMember() : decoder.isClosed())) {
                throw new DecompressionException("The compressed body was cut short.");
            }
        }

        /** A gzip body may hold any number of members, so the decoder itself never says that it has finished. */
        private boolean endsWithWholeMember() {
            List<DataBuffer> marker = inflate(Unpooled.wrappedBuffer(END_MARKER));
            return marker.size() == 1 && marker.getFirst().toString(UTF_8).equals("!");
        }

        void close() {
            // Closes through the pipeline, since EmbeddedChannel.close() would rethrow a corrupt body's error.
            channel.pipeline().close();
            channel.runPendingTasks();
            channel.releaseInbound();
        }
    }
}
