package ballast.internal.server;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.net.InetAddress;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrustedProxiesTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1 | 192.0.2.1:4711                  | 192.0.2.1
            1 | [2001:db8::1]:4711              | 2001:db8:0:0:0:0:0:1
            1 | 2001:db8::1                     | 2001:db8:0:0:0:0:0:1
            2 | junk, 192.0.2.1 ,198.51.100.7   | 192.0.2.1
            2 | 192.0.2.1                       |
            1 | localhost                       |
            """)
    void readsTheEntryThatTheProxyWrote(int hops, String header, String expected) {
        InetAddress client = new TrustedProxies(hops).client(header);
        assertThat(client == null ? null : client.getHostAddress()).isEqualTo(expected);
    }

    @Test
    void nothingThatTheCallerSendsChangesTheAnswer() {
        Random random = new Random(1);
        String alphabet = "0123456789af.:,[]% ";
        for (int i = 0; i < 5000; i++) {
            String sent = random.ints(random.nextInt(30), 0, alphabet.length())
                    .mapToObj(at -> alphabet.substring(at, at + 1))
                    .collect(joining());
            assertThat(new TrustedProxies(2)
                            .client(sent + ", 192.0.2.1, 10.0.0.1")
                            .getHostAddress())
                    .isEqualTo("192.0.2.1");
            assertThatCode(() -> new TrustedProxies(1).client(sent)).as(sent).doesNotThrowAnyException();
        }
    }
}
