package chaos;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Finds scenarios and benchmarks by their source files, so that there is no list to keep. */
public final class Catalogue {

    private Catalogue() {}

    /** One of each concrete {@code type} in the package, by name: RedisFrozen is {@code redis-frozen}. */
    public static <T> Map<String, T> of(Class<T> type, String packageName)
            throws IOException, ReflectiveOperationException {
        Map<String, T> found = new TreeMap<>();
        String sources = "src/main/java/" + packageName.replace('.', '/');
        boolean inLab = Files.exists(Path.of("chaos/lab", sources));
        try (Stream<Path> files = Files.list(Path.of(inLab ? "chaos/lab" : "chaos", sources))) {
            for (String file : files.map(path -> path.getFileName().toString()).toList()) {
                if (!file.matches("\\w+\\.java")) {
                    continue;
                }
                Class<?> candidate = Class.forName(packageName + "." + file.replace(".java", ""));
                if (type.isAssignableFrom(candidate) && !Modifier.isAbstract(candidate.getModifiers())) {
                    Constructor<? extends T> constructor =
                            candidate.asSubclass(type).getDeclaredConstructor();
                    constructor.setAccessible(true);
                    String name = candidate.getSimpleName().replaceAll("(?<=.)(?=[A-Z])", "-");
                    found.put(name.toLowerCase(Locale.ROOT), constructor.newInstance());
                }
            }
        }
        return found;
    }

    /** Exits on a mistyped name, before any time is spent on the others. */
    public static void requireKnown(List<String> names, Collection<String> known) {
        for (String name : names) {
            if (!known.contains(name)) {
                System.err.println("Unknown name or option: " + name + "\nNames: " + String.join(" ", known));
                System.exit(2);
            }
        }
    }
}
