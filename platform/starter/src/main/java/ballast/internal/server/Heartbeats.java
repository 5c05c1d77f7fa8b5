package ballast.internal.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;
import reactor.core.publisher.SynchronousSink;
import reactor.core.scheduler.Scheduler;

/** Comments between server-sent events, which keep a quiet stream open through the balancer. */
final class Heartbeats {

    private static final byte[] COMMENT = ":\n\n".getBytes(UTF_8);
    private static final int BLANK_LINE = '\n' << 8 | '\n';

    // The last two bytes sent, without carriage returns.
    private int tail = BLANK_LINE;

    private Heartbeats() {}

    static Flux<DataBuffer> addTo(Flux<DataBuffer> events, Duration first, Duration period, Scheduler loop) {
        Sinks.Empty<Void> ended = Sinks.empty();
        Flux<Long> ticks =
                Flux.interval(first, period, loop).onBackpressureDrop().takeUntilOther(ended.asMono());
        return Flux.<Object>merge(1, events.doOnComplete(ended::tryEmitEmpty), ticks)
                .handle(new Heartbeats()::send);
    }

    private void send(Object eventOrTick, SynchronousSink<DataBuffer> out) {
        if (eventOrTick instanceof DataBuffer bytes) {
            for (int i = Math.max(bytes.readPosition(), bytes.writePosition() - 4); i < bytes.writePosition(); i++) {
                int next = bytes.getByte(i) & 0xff;
                tail = next == '\r' ? tail : (tail << 8 | next) & 0xffff;
            }
            out.next(bytes);
        } else if (tail == BLANK_LINE) {
            // Only here, since bytes that are relayed as they come can pause in the middle of an event.
            out.next(DefaultDataBufferFactory.sharedInstance.wrap(COMMENT));
        }
    }
}
