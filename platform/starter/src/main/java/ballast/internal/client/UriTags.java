package ballast.internal.client;

import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns whatever the team passed to {@code uri(...)} into one of a bounded set of metric tags. */
final class UriTags {

    static final String NONE = "none";
    private static final String OTHER = "other";

    private static final Pattern ORIGIN_OR_QUERY = Pattern.compile("^\\w+://[^/?]*|[?#].*");
    // A segment with a digit is most likely an id that was concatenated in, unless it is a version or a variable.
    private static final Pattern ID = Pattern.compile("(?<=/)(?!v\\d+(?:/|$))[^/{\\d]*+\\d[^/]*");

    private final int limit;
    // Templates and plain paths are counted apart, so that a flood of paths cannot crowd out the templates.
    private final Set<String> templates = ConcurrentHashMap.newKeySet();
    private final Set<String> paths = ConcurrentHashMap.newKeySet();
    // Paths with the same first segment and depth may use at most a third of the tags.
    private final Map<String, Integer> families = new HashMap<>();
    private final ConcurrentMap<String, String> tagCache = new ConcurrentHashMap<>();

    UriTags(int limit) {
        this.limit = limit;
    }

    String of(@Nullable String template) {
        if (template == null) {
            return NONE;
        }
        String tag = tagCache.get(template);
        return tag != null ? tag : admit(template);
    }

    /**
     * Identifies the endpoint: the tag, or the path without ids if the tag covers several endpoints. Cardinality is
     * unbounded.
     */
    static String endpoint(String tag, URI uri) {
        boolean lumped = tag.equals(NONE) || tag.equals(OTHER);
        return lumped ? ID.matcher(String.valueOf(uri.getRawPath())).replaceAll("{id}") : tag;
    }

    private synchronized String admit(String template) {
        String path = ORIGIN_OR_QUERY.matcher(template).replaceAll("");
        String tag = path.isEmpty() ? "/" : ID.matcher(path).replaceAll("{id}");
        Set<String> kind = path.contains("{") ? templates : paths;
        String family = tag.replaceAll("(?<!^)/[^/]*", "/");
        boolean familyHasRoom = tag.contains("{") || families.getOrDefault(family, 0) <= limit / 3;
        if (kind.size() < limit && familyHasRoom && kind.add(tag)) {
            families.merge(family, 1, Integer::sum);
            tagCache.put(template, tag);
        }
        return kind.contains(tag) ? tag : OTHER;
    }
}
