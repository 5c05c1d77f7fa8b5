package ballast.internal.observation;

import ballast.internal.core.RequestContext;
import ch.qos.logback.classic.AsyncAppender;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.LoggingEvent;
import java.net.InetSocketAddress;
import org.slf4j.event.KeyValuePair;

/** Hands log lines to a thread of their own. When stdout cannot keep up, lines are dropped and counted. */
public final class DroppingAppender extends AsyncAppender {

    public DroppingAppender() {
        setNeverBlock(true);
        // By default Logback silently drops INFO and lower before the queue is full.
        setDiscardingThreshold(0);
    }

    @Override
    protected void append(ILoggingEvent event) {
        if (getRemainingCapacity() == 0) {
            LostSignals.LOG_LINES.increment();
            return;
        }
        RequestContext request = RequestContext.current();
        if (request != null && event instanceof LoggingEvent line) {
            describe(request, line);
        }
        super.append(event);
    }

    private static void describe(RequestContext request, LoggingEvent line) {
        if (request.amznTraceId() != null) {
            line.addKeyValuePair(new KeyValuePair("amznTraceId", request.amznTraceId()));
        }
        InetSocketAddress client = request.client();
        if (client != null) {
            line.addKeyValuePair(new KeyValuePair("clientAddress", client.getHostString()));
        }
    }
}
