package ballast.internal.cache;

import io.lettuce.core.RedisCommandExecutionException;
import org.springframework.core.NestedExceptionUtils;

/** What a failed command says about its connection. */
final class RedisErrors {

    private RedisErrors() {}

    /** Whether Redis itself answered with this error. */
    static boolean isRefusal(Throwable error) {
        return NestedExceptionUtils.getMostSpecificCause(error) instanceof RedisCommandExecutionException;
    }

    /** By its text, since a script's error only quotes it. */
    static boolean isReadOnly(Throwable error) {
        return String.valueOf(error.getMessage()).contains("READONLY");
    }
}
