package ballast.internal.core;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/** The Retry-After header of RFC 9110, section 10.2.3. */
public final class RetryAfter {

    // An upstream's mistake must not send callers away for days.
    private static final long MAX_SECONDS = 3600;
    private static final Pattern SECONDS = Pattern.compile("\\d+");

    private RetryAfter() {}

    /** Null if the header is missing, or is neither seconds nor an HTTP date. */
    public static @Nullable Duration in(HttpHeaders headers) {
        return headers.containsHeader(HttpHeaders.RETRY_AFTER) ? in(headers, Instant.now()) : null;
    }

    public static @Nullable Duration in(HttpHeaders headers, Instant now) {
        String value = Objects.toString(headers.getFirst(HttpHeaders.RETRY_AFTER), "");
        if (SECONDS.matcher(value).matches()) {
            return Duration.ofSeconds(
                    new BigInteger(value).min(BigInteger.valueOf(MAX_SECONDS)).longValue());
        }
        try {
            long millis = headers.getFirstDate(HttpHeaders.RETRY_AFTER) - now.toEpochMilli();
            return Duration.ofMillis(Math.clamp(millis, 0, MAX_SECONDS * 1000));
        } catch (IllegalArgumentException _) {
            return null;
        }
    }

    /** Rounded up, and never zero, which would cause an immediate retry. */
    public static String format(Duration wait) {
        return Long.toString(Math.max(1, Math.ceilDiv(wait.toMillis(), 1000)));
    }
}
