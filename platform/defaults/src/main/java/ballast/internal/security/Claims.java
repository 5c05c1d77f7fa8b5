package ballast.internal.security;

import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** A JWT's claims, or an introspection reply. Reading a claim of the wrong type refuses the token. */
record Claims(Map<String, Object> values) {

    // The user, or else the client, under the names that the RFCs and the large providers give them.
    private static final List<String> NAMES =
            List.of("sub", "username", "preferred_username", "client_id", "cid", "appid", "azp");

    boolean has(String name) {
        return values.get(name) != null;
    }

    /** Empty if the claim is missing. */
    String text(String name) {
        return switch (values.get(name)) {
            case null -> "";
            case String text -> text;
            case Number number -> number.toString();
            default -> throw invalid(name);
        };
    }

    @Nullable
    Instant time(String name) {
        return switch (values.get(name)) {
            case null -> null;
            case Instant time -> time;
            case Number seconds
            when Math.abs(seconds.doubleValue()) < Instant.MAX.getEpochSecond() ->
                Instant.ofEpochSecond(seconds.longValue());
            default -> throw invalid(name);
        };
    }

    List<String> audiences() {
        return texts("aud").filter(StringUtils::hasText).toList();
    }

    List<String> scopes() {
        return texts(has("scope") ? "scope" : "scp")
                .flatMap(scopes -> Stream.of(StringUtils.tokenizeToStringArray(scopes, " ")))
                .toList();
    }

    /** A token with no subject or client gets a unique name, so that two such tokens never share data or limits. */
    String callerName(String token) {
        return NAMES.stream()
                .map(this::text)
                .filter(StringUtils::hasText)
                .findFirst()
                .orElseGet(() -> "token:" + TokenCache.hash(token).substring(0, 22));
    }

    private Stream<String> texts(String name) {
        return switch (values.get(name)) {
            case null -> Stream.empty();
            case String text -> Stream.of(text);
            case Collection<?> list
            when list.stream().allMatch(String.class::isInstance) ->
                list.stream().map(String.class::cast);
            default -> throw invalid(name);
        };
    }

    static TokenRefusedException invalid(String name) {
        return new TokenRefusedException(Refusal.INVALID_CLAIMS, "its " + name + " claim is not valid");
    }
}
