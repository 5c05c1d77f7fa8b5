package ballast.internal.security;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class RefusalReporterTest {

    private Instant now = Instant.EPOCH;

    @Test
    void everyRefusalIsCountedAndEachReasonIsLoggedOnceAMinute() {
        SimpleMeterRegistry registry = new SimpleMeterRegistry();
        RefusalReporter reporter = new RefusalReporter(registry, () -> now);
        Logger logger = (Logger) LoggerFactory.getLogger(RefusalReporter.class);
        ListAppender<ILoggingEvent> lines = new ListAppender<>();
        lines.start();
        logger.addAppender(lines);
        try {
            for (int second = 0; second <= 60; second++) {
                now = Instant.ofEpochSecond(second);
                reporter.report(new TokenRefusedException(Refusal.INACTIVE, "at " + second));
            }
            reporter.report(new TokenRefusedException(Refusal.ID_TOKEN, "another reason"));
        } finally {
            logger.detachAppender(lines);
        }

        assertThat(registry.counter("ballast.tokens.refused", "reason", "inactive")
                        .count())
                .isEqualTo(61);
        assertThat(lines.list)
                .map(Object::toString)
                .containsExactly(
                        "[INFO] A token was refused (inactive): at 0",
                        "[INFO] A token was refused (inactive): at 60",
                        "[INFO] A token was refused (id-token): another reason");
    }
}
