package ballast.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import ballast.internal.core.Cause;
import ballast.internal.core.Problem;
import io.netty.channel.ConnectTimeoutException;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutcomeTest {
    private static final Map<String, Ending> ENDINGS = Map.of(
            "completed", new Ending.Completed(),
            "reset", new Ending.ConnectionFailed(new IOException("Connection reset by peer")),
            "connect time-out", new Ending.ConnectionFailed(new ConnectTimeoutException()),
            "timed out", new Ending.TimedOut(Duration.ofSeconds(2)),
            "too short", new Ending.DeadlineTooShort(),
            "unreadable", new Ending.Unreadable(null),
            "oversized", new Ending.Oversized(8),
            "our bug", new Ending.RequestFailed(new IllegalArgumentException()),
            "breaker open", new Ending.Aborted(new Problem(Cause.BREAKER_OPEN, "")),
            "cancelled", new Ending.Aborted(new Problem(Cause.CANCELLED, "")));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # ending         | phase            | status | cause          | breaker     | read is retried | write is pending
            breaker open     | CONNECTING       | 0   | BREAKER_OPEN       | IGNORED     | false | false
            cancelled        | CONNECTING       | 0   | CANCELLED          | IGNORED     | false | false
            reset            | CONNECTING       | 0   | UPSTREAM_FAILED    | UNREACHABLE | true  | false
            connect time-out | CONNECTING       | 0   | UPSTREAM_TIMEOUT   | UNREACHABLE | true  | false
            timed out        | CONNECTING       | 0   | UPSTREAM_TIMEOUT   | UNREACHABLE | false | false
            our bug          | CONNECTING       | 0   | INTERNAL           | IGNORED     | false | false
            our bug          | SENDING          | 0   | INTERNAL           | IGNORED     | false | false
            reset            | SENDING          | 0   | UPSTREAM_FAILED    | FAILURE     | true  | true
            cancelled        | SENDING          | 0   | CANCELLED          | IGNORED     | false | true
            reset            | AWAITING_HEADERS | 0   | UPSTREAM_FAILED    | FAILURE     | true  | true
            timed out        | AWAITING_HEADERS | 0   | UPSTREAM_TIMEOUT   | FAILURE     | false | true
            cancelled        | AWAITING_HEADERS | 0   | CANCELLED          | IGNORED     | false | true
            completed        | READING          | 200 |                    | SUCCESS     | false | false
            completed        | READING          | 202 |                    | SUCCESS     | false | true
            completed        | READING          | 304 |                    | SUCCESS     | false | false
            reset            | READING          | 200 | UPSTREAM_FAILED    | FAILURE     | false | false
            timed out        | READING          | 200 | UPSTREAM_TIMEOUT   | FAILURE     | false | false
            unreadable       | READING          | 200 | UPSTREAM_FAILED    | FAILURE     | false | false
            oversized        | READING          | 200 | UPSTREAM_FAILED    | IGNORED     | false | false
            cancelled        | READING          | 200 | CANCELLED          | IGNORED     | false | false
            completed        | READING          | 302 | UPSTREAM_FAILED    | FAILURE     | false | false
            completed        | READING          | 400 | UPSTREAM_FAILED    | IGNORED     | false | false
            completed        | READING          | 401 | UPSTREAM_FAILED    | IGNORED     | false | false
            unreadable       | READING          | 401 | UPSTREAM_FAILED    | IGNORED     | false | false
            completed        | READING          | 404 |                    | SUCCESS     | false | false
            reset            | READING          | 404 |                    | SUCCESS     | false | false
            completed        | READING          | 409 |                    | SUCCESS     | false | false
            completed        | READING          | 422 |                    | SUCCESS     | false | false
            completed        | READING          | 429 | UPSTREAM_THROTTLED | IGNORED     | false | false
            timed out        | READING          | 429 | UPSTREAM_THROTTLED | IGNORED     | false | false
            completed        | READING          | 500 | UPSTREAM_FAILED    | FAILURE     | false | false
            cancelled        | READING          | 500 | UPSTREAM_FAILED    | FAILURE     | false | false
            completed        | READING          | 502 | UPSTREAM_FAILED    | FAILURE     | true  | true
            completed        | READING          | 503 | UPSTREAM_FAILED    | UNAVAILABLE | true  | false
            completed        | READING          | 504 | UPSTREAM_FAILED    | FAILURE     | true  | true
            too short        | READING          | 504 | DEADLINE           | IGNORED     | false | true
            """)
    void anEndingHasOneMeaning(
            String ending,
            Phase phase,
            int status,
            Cause cause,
            Outcome.BreakerEffect breaker,
            boolean retried,
            boolean pending) {
        for (Outcome.Safety safety : Outcome.Safety.values()) {
            Outcome outcome = Outcome.of("directory", safety, phase, status, null, ENDINGS.get(ending));

            assertThat(outcome.problem() == null ? null : outcome.problem().reason())
                    .isEqualTo(cause);
            assertThat(outcome.breaker()).isEqualTo(breaker);
            assertThat(outcome.retryable()).isEqualTo(safety != Outcome.Safety.WRITE && retried);
            assertThat(outcome.mayStillBeApplied()).isEqualTo(safety != Outcome.Safety.READ && pending);
            boolean turnedDown = phase == Phase.CONNECTING || cause == Cause.INTERNAL || status / 100 == 4;
            assertThat(outcome.mayHaveBeenApplied()).isEqualTo(safety != Outcome.Safety.READ && !turnedDown);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "429, UPSTREAM_THROTTLED, IGNORED",
        "503, UPSTREAM_THROTTLED, IGNORED",
        "500, UPSTREAM_FAILED, FAILURE",
        "502, UPSTREAM_FAILED, FAILURE",
        "504, UPSTREAM_FAILED, FAILURE"
    })
    void aReplyWithRetryAfterIsNotRetriedAndPassesItOn(int status, Cause cause, Outcome.BreakerEffect breaker) {
        Duration wait = Duration.ofSeconds(30);

        Outcome outcome =
                Outcome.of("directory", Outcome.Safety.READ, Phase.READING, status, wait, ENDINGS.get("completed"));

        assertThat(outcome.problem().reason()).isEqualTo(cause);
        assertThat(outcome.problem().retryAfter()).isEqualTo(wait);
        assertThat(outcome.breaker()).isEqualTo(breaker);
        assertThat(outcome.retryable()).isFalse();
    }
}
