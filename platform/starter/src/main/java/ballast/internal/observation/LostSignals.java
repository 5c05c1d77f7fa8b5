package ballast.internal.observation;

import ballast.internal.core.Problem;
import ballast.internal.core.Problems;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.concurrent.atomic.LongAdder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import org.springframework.core.codec.DecodingException;
import org.springframework.web.util.DisconnectedClientHelper;
import reactor.core.publisher.Hooks;

/** Accounts for what would otherwise vanish: log lines that did not fit their queue, and errors with no subscriber. */
public final class LostSignals implements MeterBinder {
    // Static, since logging starts before there is a meter registry.
    static final LongAdder LOG_LINES = new LongAdder();

    private static final Logger log = LoggerFactory.getLogger(LostSignals.class);

    static {
        Hooks.onErrorDropped(error -> log.atLevel(isRoutine(error) ? Level.DEBUG : Level.ERROR)
                .log("An error came after its subscriber had gone", error));
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        registry.more().counter("ballast.logs.dropped", Tags.empty(), LOG_LINES);
    }

    /** A call, connection or body that fails just as its subscriber cancels is expected, and is already counted. */
    private static boolean isRoutine(Throwable dropped) {
        return Problems.find(dropped, Problem.class) != null
                || dropped instanceof DecodingException
                || DisconnectedClientHelper.isClientDisconnectedException(dropped);
    }
}
