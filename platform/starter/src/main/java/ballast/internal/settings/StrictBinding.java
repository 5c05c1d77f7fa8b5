package ballast.internal.settings;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.util.unit.DataSize;

/** Refuses what Spring's binder lets pass: misspelt environment variables, and numbers that make no sense. */
public final class StrictBinding extends AbstractBindHandler {

    private static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of("ballast");
    private static final Pattern OURS = Pattern.compile("ballast[._].*", Pattern.CASE_INSENSITIVE);
    // Kubernetes sets these for any Service whose name starts with "ballast".
    private static final Pattern SERVICE_LINK = Pattern.compile("BALLAST_(.*_)?(SERVICE|PORT)(_.*)?");

    private final ConfigurableEnvironment environment;
    private final Set<String> known = new HashSet<>();

    public StrictBinding(BindHandler parent, ConfigurableEnvironment environment) {
        super(parent);
        this.environment = environment;
    }

    @Override
    public <T> @Nullable Bindable<T> onStart(ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
        Class<?> type = target.getType().toClass();
        if (!type.isRecord()) {
            known.add(spelling(name.toString()));
        }
        return super.onStart(name, target, context);
    }

    @Override
    public @Nullable Object onSuccess(
            ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object result) {
        if (!ROOT.isAncestorOf(name)) {
            return super.onSuccess(name, target, context, result);
        }
        switch (result) {
            case Duration duration -> {
                requirePositive(name, target, duration.compareTo(Duration.ZERO));
                requireUnit(name, duration);
            }
            case DataSize size -> requirePositive(name, target, (double) size.toBytes());
            case Number number -> requirePositive(name, target, number.doubleValue());
            default -> {}
        }
        // Files saved on Windows leave a carriage return on every value.
        return super.onSuccess(name, target, context, result instanceof String text ? text.strip() : result);
    }

    /** Spring reads neither 2mb, nor a time that ends in a carriage return. */
    @Override
    public @Nullable Object onFailure(
            ConfigurationPropertyName name, Bindable<?> target, BindContext context, Exception error) throws Exception {
        String text = ROOT.isAncestorOf(name)
                ? environment.getProperty(name.toString(), "").strip()
                : "";
        Class<?> type = target.getType().toClass();
        if (type == DataSize.class && text.matches("(?i)\\d+ *[kmg]?b")) {
            return onSuccess(name, target, context, DataSize.parse(text.toUpperCase(Locale.ROOT)));
        }
        if (type == Duration.class && text.matches("(?i)\\d+ *(ms|s|m|h)")) {
            return onSuccess(name, target, context, DurationStyle.SIMPLE.parse(text.replace(" ", "")));
        }
        return super.onFailure(name, target, context, error);
    }

    @Override
    public void onFinish(
            ConfigurationPropertyName name, Bindable<?> target, BindContext context, @Nullable Object result)
            throws Exception {
        if (name.equals(ROOT)) {
            refuseUnknownNames();
        }
        super.onFinish(name, target, context, result);
    }

    private static void requirePositive(ConfigurationPropertyName name, Bindable<?> target, double value) {
        boolean mayBeZero = target.getAnnotation(MayBeZero.class) != null;
        if (!(value > 0 || (value == 0 && mayBeZero))) {
            throw new BadSetting(name + (mayBeZero ? " must not be negative." : " must be above zero."));
        }
    }

    private void requireUnit(ConfigurationPropertyName name, Duration duration) {
        if (!duration.isZero()
                && environment.getProperty(name.toString(), "").strip().matches("\\d+")) {
            throw new BadSetting(name + " needs a unit, such as 5s or 250ms.");
        }
    }

    private void refuseUnknownNames() {
        List<String> unknown = environment.getPropertySources().stream()
                .flatMap(source -> source instanceof EnumerablePropertySource<?> listed
                        ? Stream.of(listed.getPropertyNames())
                        : Stream.empty())
                .filter(OURS.asMatchPredicate()
                        .and(SERVICE_LINK.asMatchPredicate().negate()))
                .filter(name -> !known.contains(spelling(name)))
                .toList();
        if (!unknown.isEmpty()) {
            throw new BadSetting("Unknown setting: " + String.join(", ", unknown));
        }
    }

    /**
     * Normalises a name, so that ballast.http.max-body equals BALLAST_HTTP_MAXBODY. A later source may replace a list's
     * entries.
     */
    private static String spelling(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[^a-z]", "");
    }
}
