package ballast.internal.settings;

import java.util.regex.Pattern;
import org.springframework.boot.env.OriginTrackedMapPropertySource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;

/**
 * YAML copied from a web page has no-break spaces where it needs plain ones. It often still parses, into other names,
 * and the settings that were meant are silently lost.
 */
final class NoBreakSpaces {

    private static final char NO_BREAK_SPACE = '\u00A0';
    // A whole "name: value" line, read as the value of the line above.
    private static final Pattern SWALLOWED_LINE = Pattern.compile("[a-z][\\w.-]*:" + NO_BREAK_SPACE);

    private NoBreakSpaces() {}

    static void refuseIn(ConfigurableEnvironment environment) {
        for (PropertySource<?> source : environment.getPropertySources()) {
            if (source instanceof OriginTrackedMapPropertySource file) {
                for (String name : file.getPropertyNames()) {
                    if (name.indexOf(NO_BREAK_SPACE) >= 0
                            || SWALLOWED_LINE
                                    .matcher(String.valueOf(file.getProperty(name)))
                                    .lookingAt()) {
                        throw new BadSetting(
                                "There is a no-break space near " + file.getOrigin(name) + ". Type a plain one.");
                    }
                }
            }
        }
    }
}
