package chaos.traffic;

import io.netty.handler.codec.http.HttpHeaders;
import java.time.Duration;

/**
 * What came of one call.
 *
 * @param index the call's position in its traffic, from 0
 * @param millis from when the call was due, so that a late sender cannot hide a slow server
 * @param status {@link #TIMED_OUT} or {@link #BROKEN} unless the whole reply arrived
 * @param body the reply's text, or what went wrong. Traffic keeps only its start.
 * @param bytes the size of the body that arrived
 */
public record Answer(int index, Duration due, double millis, int status, HttpHeaders headers, String body, long bytes) {

    public static final int TIMED_OUT = 0;
    /** Refused, reset or cut short. */
    public static final int BROKEN = -1;

    public boolean served() {
        return status >= 200 && status < 300;
    }

    public Duration ended() {
        return due.plusNanos((long) (millis * 1e6));
    }

    String outcome() {
        return switch (status) {
            case TIMED_OUT -> "timed out";
            case BROKEN -> "broken";
            default -> "HTTP " + status;
        };
    }
}
