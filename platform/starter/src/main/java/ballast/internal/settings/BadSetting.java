package ballast.internal.settings;

import java.time.Duration;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** Stops start-up. The message names the setting, and never repeats a value that may be a secret. */
public final class BadSetting extends RuntimeException {

    public BadSetting(String message) {
        super(message);
    }

    static void requireBelow(String name, Duration value, String limitName, Duration limit) {
        if (value.compareTo(limit) >= 0) {
            throw new BadSetting("%s (%d ms) must be below %s (%d ms)."
                    .formatted(name, value.toMillis(), limitName, limit.toMillis()));
        }
    }

    /** Prints the message in place of a stack trace. */
    @Order(Ordered.HIGHEST_PRECEDENCE)
    static final class Analyzer extends AbstractFailureAnalyzer<BadSetting> {

        @Override
        protected FailureAnalysis analyze(Throwable failure, BadSetting cause) {
            return new FailureAnalysis(cause.getMessage(), "Correct the setting. See docs/settings.md.", cause);
        }
    }
}
