package ballast.internal.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.http.HttpHeaders;

class RetryAfterTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # the upstream's                  | passed on
            30                                | 30
            007                               | 7
            0                                 | 1
            99999999999999999999999           | 3600
            Tue, 12 Jan 2027 10:00:30 GMT     | 30
            Tuesday, 12-Jan-27 10:00:30 GMT   | 30
            Tue Jan 12 10:00:30 2027          | 30
            Tue, 12 Jan 2027 09:00:00 GMT     | 1
            Fri, 31 Dec 9999 23:59:59 GMT     | 3600
            -5                                |
            soon                              |
            ''                                |
            """)
    void isReadInEveryFormAndBounded(String theirs, String ours) {
        HttpHeaders headers = new HttpHeaders();
        headers.set(HttpHeaders.RETRY_AFTER, theirs);

        Duration wait = RetryAfter.in(headers, Instant.parse("2027-01-12T10:00:00.700Z"));

        assertThat(wait == null ? null : RetryAfter.format(wait)).isEqualTo(ours);
    }
}
