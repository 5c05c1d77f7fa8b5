package ballast.internal.dns;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LastGoodAnswersTest {

    private static final List<InetAddress> ADDRESSES = List.of(InetAddress.getLoopbackAddress());

    private final AtomicLong now = new AtomicLong();
    private final LastGoodAnswers answers = new LastGoodAnswers(now::get);

    @Test
    void usingAnAnswerDoesNotExtendItsLife() {
        answers.put("a", ADDRESSES);
        now.set(LastGoodAnswers.MAX_AGE.toNanos() - 1);
        assertThat(answers.fallBack("a")).isEqualTo(ADDRESSES);
        now.incrementAndGet();
        assertThat(answers.fallBack("a")).isNull();
    }

    @Test
    void theNumberOfNamesIsBounded() {
        List<String> hosts = IntStream.range(0, 3 * LastGoodAnswers.MAX_NAMES)
                .mapToObj(n -> "host" + n)
                .toList();
        hosts.forEach(host -> answers.put(host, ADDRESSES));
        assertThat(hosts.stream().filter(host -> answers.fallBack(host) != null).count())
                .isEqualTo(LastGoodAnswers.MAX_NAMES);
    }
}
