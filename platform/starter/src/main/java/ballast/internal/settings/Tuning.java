package ballast.internal.settings;

import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.unit.DataSize;

/** The settings in effect, by name. Text is never shown, so no secret or address can be, even in a new setting. */
public final class Tuning {

    private final Map<String, Object> values = new TreeMap<>();

    private Tuning() {}

    /** @param sizes the threads in effect, which are shown instead of their settings */
    public static Map<String, Object> of(Settings settings, Record sizes) {
        Tuning tuning = new Tuning();
        tuning.add("ballast", settings);
        tuning.add("ballast.threads", sizes);
        return tuning.values;
    }

    private void add(String name, @Nullable Object value) {
        switch (value) {
            case Record group -> {
                for (RecordComponent part : group.getClass().getRecordComponents()) {
                    add(
                            name + "." + DataObjectPropertyName.toDashedForm(part.getName()),
                            ReflectionUtils.invokeMethod(part.getAccessor(), group));
                }
            }
            case Map<?, ?> map -> map.forEach((key, entry) -> add(name + "." + key, entry));
            case List<?> list -> {
                for (int index = 0; index < list.size(); index++) {
                    add(name + "[" + index + "]", list.get(index));
                }
            }
            case Duration time ->
                values.put(name, time.toMillisPart() == 0 ? time.toSeconds() + "s" : time.toMillis() + "ms");
            case DataSize size ->
                values.put(name, size.toBytes() % 1024 == 0 ? size.toKilobytes() + "KB" : size.toString());
            case Number _, Boolean _, Enum<?> _ -> values.put(name, value);
            case null, default -> {}
        }
    }
}
