package ballast.internal.dns;

import ballast.internal.observation.LogThrottle;
import java.net.InetAddress;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Each name's latest addresses, kept past their TTL for when no name server answers, as in RFC 8767. */
final class LastGoodAnswers {

    // Outlasts most outages. The older an address, the likelier that it has passed to someone else.
    static final Duration MAX_AGE = Duration.ofHours(1);
    // Far more names than a service has upstreams and Redis nodes.
    static final int MAX_NAMES = 1_000;

    private static final Logger log = LoggerFactory.getLogger(LastGoodAnswers.class);

    private record Answer(List<InetAddress> addresses, long at) {}

    // Oldest first.
    private final LinkedHashMap<String, Answer> answers = new LinkedHashMap<>();
    private final LongSupplier nanoTime;
    private final LogThrottle warnings;

    LastGoodAnswers(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
        warnings = new LogThrottle(nanoTime);
    }

    synchronized void put(String host, List<InetAddress> addresses) {
        answers.putLast(host, new Answer(addresses, nanoTime.getAsLong()));
        if (answers.size() > MAX_NAMES) {
            answers.pollFirstEntry();
        }
    }

    synchronized void remove(String host) {
        answers.remove(host);
    }

    synchronized @Nullable List<InetAddress> fallBack(String host) {
        Answer answer = answers.get(host);
        if (answer == null || nanoTime.getAsLong() - answer.at() >= MAX_AGE.toNanos()) {
            return null;
        }
        if (warnings.tryAcquire()) {
            log.warn("DNS is slow or failing, so {} keeps its last good addresses: {}", host, answer.addresses());
        }
        return answer.addresses();
    }
}
