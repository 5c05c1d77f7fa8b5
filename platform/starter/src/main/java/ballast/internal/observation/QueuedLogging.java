package ballast.internal.observation;

import ballast.internal.settings.Defaults;
import ballast.internal.settings.TelemetrySettings;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.Appender;
import java.util.List;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.event.ApplicationEnvironmentPreparedEvent;
import org.springframework.boot.context.logging.LoggingApplicationListener;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationListener;
import org.springframework.core.Ordered;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.io.ClassPathResource;
import org.springframework.util.ClassUtils;

/**
 * Puts a {@link DroppingAppender} before the console, so that a stdout that nobody reads cannot block a request loop.
 * An application that has its own logging set-up keeps it as it is.
 */
public final class QueuedLogging implements ApplicationListener<ApplicationEnvironmentPreparedEvent>, Ordered {

    private static final List<String> OWN_FILES =
            List.of("logback.xml", "logback-spring.xml", "logback-test.xml", "logback-test-spring.xml");
    // A custom pattern may include the caller's line number, which is unavailable on another thread.
    private static final List<String> OWN_SETTINGS =
            List.of("logging.config", "logback.configurationFile", "logging.pattern.console");

    @Override
    public void onApplicationEvent(ApplicationEnvironmentPreparedEvent event) {
        ConfigurableEnvironment environment = event.getEnvironment();
        // Tests read the log as soon as it is written.
        if (Defaults.isSpringTest(environment)
                || OWN_SETTINGS.stream().anyMatch(environment::containsProperty)
                || OWN_FILES.stream().anyMatch(file -> new ClassPathResource(file).exists())
                || !ClassUtils.isPresent("ch.qos.logback.classic.LoggerContext", null)) {
            return;
        }
        Logback.queueTheConsole(Binder.get(environment)
                .bindOrCreate("ballast.telemetry", TelemetrySettings.class)
                .logQueue());
    }

    @Override
    public int getOrder() {
        return LoggingApplicationListener.DEFAULT_ORDER + 1;
    }

    /** A class of its own, so that an application without Logback never loads it. */
    private static final class Logback {
        static void queueTheConsole(int lines) {
            if (!(LoggerFactory.getILoggerFactory() instanceof LoggerContext context)) {
                return;
            }
            Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
            Appender<ILoggingEvent> console = root.getAppender("CONSOLE");
            if (console != null) {
                DroppingAppender queue = new DroppingAppender();
                queue.setContext(context);
                queue.setName("QUEUE");
                queue.setQueueSize(lines);
                queue.addAppender(console);
                queue.start();
                root.addAppender(queue);
                root.detachAppender(console);
            }
        }
    }
}
