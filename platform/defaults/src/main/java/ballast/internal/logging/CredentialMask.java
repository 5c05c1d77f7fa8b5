package ballast.internal.logging;

import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.json.JsonWriter;
import org.springframework.boot.json.WritableJson;
import org.springframework.boot.logging.structured.StructuredLoggingJsonMembersCustomizer;

/** Masks credentials in every member of a log line, in case code logs headers, a body or an object that holds them. */
final class CredentialMask implements StructuredLoggingJsonMembersCustomizer<Object> {

    static final String MASK = "***";

    /** Credentials recognisable by format alone. The one group that matches captures the text to keep. */
    private static final Pattern UNNAMED = Pattern.compile("""
            (\\b(?i:bearer)\\ ++) (?!(?i:tokens?|auth|authentication|scheme)\\b(?![-.]\\w)|\\w++=") [^\\s"',;&\\\\\\])}]++
            | (\\b(?:[Bb]asic|BASIC)\\ ++) (?![A-Z]?[a-z]++\\b) (?=\\S{0,64}[A-Z=]) [A-Za-z0-9+/=]{4,}+
            | (://[^\\s/:@]{0,256}+:) [^\\s/@]{1,512}+ (?=@)    # A URL's password
            | (?<![\\w-]) eyJ [\\w-]++ \\. [\\w-]*+ \\. [\\w.-]*+    # A JWT
            """, Pattern.COMMENTS);

    @Override
    public void customize(JsonWriter.Members<Object> members) {
        members.applyingValueProcessor((JsonWriter.ValueProcessor<Object>) CredentialMask::mask);
    }

    private static @Nullable Object mask(JsonWriter.MemberPath path, @Nullable Object value) {
        if (value == null || value instanceof Boolean) {
            return value;
        }
        if (path.name() != null && NamedCredentials.isName(path.name())) {
            return MASK;
        }
        return switch (value) {
            // The logger passes their elements to this method one by one.
            case Map<?, ?> _, Iterable<?> _, WritableJson _, Number _ -> value;
            default -> value.getClass().isArray() ? value : mask(value.toString());
        };
    }

    private static String mask(String text) {
        return UNNAMED.matcher(NamedCredentials.mask(text)).replaceAll("$1$2$3" + MASK);
    }
}
