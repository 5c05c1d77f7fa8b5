package ballast.testing.stubs;

import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One entry of routes.yml: a request to the service, or an upstream's reply to one.
 *
 * @param call such as {@code GET /v1/orders/7}. In a reply, {@code {name}} stands for any one segment.
 * @param body text is sent as it is, and anything else as JSON
 * @param repeat how many times a reply's body is sent, for a large one
 * @param endless whether the route streams until its caller hangs up
 */
public record Sample(
        String call,
        @Nullable Map<String, String> headers,
        @Nullable JsonNode body,
        @Nullable Integer status,
        @Nullable Integer repeat,
        @Nullable Boolean endless) {

    public Sample {
        if (call == null || !call.strip().matches("(?i)(GET|HEAD|POST|PUT|PATCH|DELETE) +/[!-~]*")) {
            throw new IllegalArgumentException("a call must look like 'GET /v1/things/7', not '" + call + "'");
        }
        String[] parts = call.strip().split(" +", 2);
        call = parts[0].toUpperCase(Locale.ROOT) + " " + parts[1];
    }

    public String method() {
        return call.substring(0, call.indexOf(' '));
    }

    public String path() {
        return call.substring(call.indexOf(' ') + 1);
    }

    public String text() {
        return body == null || body.isNull() ? "" : body.isString() ? body.asString() : body.toString();
    }

    public boolean ends() {
        return !Boolean.TRUE.equals(endless);
    }

    /** The headers given, and JSON's content type for a body that has none. */
    public Map<String, String> allHeaders() {
        Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        if (!text().isEmpty()) {
            all.put("Content-Type", "application/json");
        }
        all.putAll(Objects.requireNonNullElse(headers, Map.of()));
        return all;
    }

    @Override
    public String toString() {
        return call
                + (allHeaders().containsKey("Accept") ? " as " + allHeaders().get("Accept") : "");
    }
}
