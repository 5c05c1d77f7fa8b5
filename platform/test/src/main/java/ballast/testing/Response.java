package ballast.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A whole reply. */
public record Response(int status, Map<String, List<String>> headers, String body) {

    public @Nullable String header(String name) {
        return headers.entrySet().stream()
                .filter(header -> header.getKey().equalsIgnoreCase(name))
                .map(header -> header.getValue().get(0))
                .findFirst()
                .orElse(null);
    }

    public JsonNode json() {
        return JsonMapper.shared().readTree(body);
    }

    /** Checks all that the API promises of an error, and returns its detail. */
    @CanIgnoreReturnValue
    public String assertProblem(int expectedStatus, String cause) {
        assertThat(status).as(body).isEqualTo(expectedStatus);
        assertThat(header("Content-Type")).isEqualTo("application/problem+json");
        assertThat(json().path("status").asInt()).isEqualTo(expectedStatus);
        assertThat(json().path("cause").asString()).as(body).isEqualTo(cause);
        assertThat(json().path("traceId").asString()).matches("(?!0+$)[0-9a-f]{32}");
        assertThat(body).doesNotContain("127.0.0.1", "Exception", "java.", "xxxx");
        assertThat(header("Retry-After") != null).as("has Retry-After").isEqualTo(expectedStatus == 503);
        return json().path("detail").asString();
    }
}
