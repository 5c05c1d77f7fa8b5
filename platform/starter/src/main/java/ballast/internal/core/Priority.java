package ballast.internal.core;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** In descending order: under overload, the last is shed first. */
public enum Priority {
    CRITICAL,
    NORMAL,
    SHEDDABLE;

    public static final List<Priority> ALL = List.of(values());

    private final String code = name().toLowerCase(Locale.ROOT);

    public String code() {
        return code;
    }

    /** The named priority if that is lower, or else this one. Other text is ignored. */
    public Priority loweredTo(@Nullable String name) {
        if (name != null) {
            for (Priority other : ALL) {
                if (other.compareTo(this) > 0 && other.code.equalsIgnoreCase(name)) {
                    return other;
                }
            }
        }
        return this;
    }
}
