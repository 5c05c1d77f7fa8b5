package ballast.internal.security;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a genuine token is an access token, meant for this service, that any bearer may use. An issuer
 * signs, and calls active, other kinds of token too. docs/tokens.md describes the rule for its users.
 *
 * @param audiences this service's names
 * @param audienceRequired true for JWTs. An introspection endpoint knows who is asking, and may leave it out.
 */
public record AccessTokenRule(List<String> audiences, boolean audienceRequired) {

    // Spring's default clock skew for JWTs. It is not applied to exp.
    private static final Duration CLOCK_SKEW = Duration.ofSeconds(60);

    // Where issuers say what a token is: Keycloak; Cognito and Ory Hydra; RFC 7662.
    private static final List<String> TYPE_CLAIMS = List.of("typ", "token_use", "token_type");

    // Only in access tokens: scopes, and how Okta, Entra ID and Auth0 describe the client.
    private static final List<String> ACCESS_CLAIMS = List.of("scope", "scp", "cid", "appid", "azpacr", "gty");

    // Usual in ID tokens, and seen in access tokens too. Entra ID puts uti in both.
    private static final List<String> SIGN_IN_CLAIMS =
            List.of("nonce", "auth_time", "sid", "amr", "email_verified", "nickname", "uti");

    private enum Type {
        ACCESS,
        ID,
        BOUND,
        OTHER,
        UNSTATED;

        // Reduces id_token, id+jwt and urn:ietf:params:oauth:token-type:id_token to "id".
        private static final Pattern AFFIXES = Pattern.compile("^application/|^urn:.*:|[-_ ]?token|\\+jwt$");

        static Type of(@Nullable Object label) {
            String name = label instanceof String text ? text.toLowerCase(Locale.ROOT) : "";
            return switch (AFFIXES.matcher(name).replaceAll("")) {
                case "bearer", "access", "at" -> ACCESS;
                case "id", "serialized-id" -> ID;
                case "dpop", "pop", "mac" -> BOUND;
                case "refresh", "rt", "offline", "logout", "secevent", "authorization_code" -> OTHER;
                default -> UNSTATED;
            };
        }
    }

    /** @param headerType the typ header of a JWT */
    void check(Claims claims, @Nullable Object headerType, Instant now) {
        checkType(claims, Type.of(headerType));
        if (!isOurs(claims)) {
            throw new TokenRefusedException(
                    Refusal.WRONG_AUDIENCE, "its aud is %s, not one of %s".formatted(claims.audiences(), audiences));
        }
        Instant expiry = claims.time("exp");
        if (expiry != null && !now.isBefore(expiry)) {
            throw new TokenRefusedException(Refusal.EXPIRED, "it expired at " + expiry);
        }
        Instant issued = claims.time("iat");
        if (expiry != null && issued != null && !issued.isBefore(expiry)) {
            throw Claims.invalid("iat");
        }
    }

    /** Separate from {@link #check}, since a JWT decoder does this itself, with a skew that a team may have chosen. */
    static void checkNotBefore(Claims claims, Instant now) {
        Instant start = claims.time("nbf");
        if (start != null && now.plus(CLOCK_SKEW).isBefore(start)) {
            throw new TokenRefusedException(Refusal.NOT_YET_VALID, "it is not valid before " + start);
        }
    }

    boolean isOurs(Claims claims) {
        List<String> named = claims.audiences();
        if (!named.isEmpty()) {
            return !Collections.disjoint(named, audiences);
        }
        // Cognito names the app client instead, unless the token was requested for a resource.
        return !audienceRequired
                || ("access".equals(claims.values().get("token_use")) && audiences.contains(claims.text("client_id")));
    }

    private static void checkType(Claims claims, Type header) {
        Set<Type> stated = Stream.concat(
                        Stream.of(header),
                        TYPE_CLAIMS.stream().map(claims.values()::get).map(Type::of))
                .collect(Collectors.toSet());
        if (stated.contains(Type.OTHER) || claims.has("events")) {
            throw new TokenRefusedException(Refusal.NOT_ACCESS_TOKEN, "it is a refresh, logout or similar token");
        }
        if (stated.contains(Type.ID) || (header != Type.ACCESS && hasIdTokenMark(claims))) {
            throw new TokenRefusedException(Refusal.ID_TOKEN, "callers must send the access token");
        }
        if (stated.contains(Type.BOUND) || claims.has("cnf")) {
            throw new TokenRefusedException(
                    Refusal.SENDER_CONSTRAINED, "it is bound to a key (DPoP or mutual TLS), which is not checked here");
        }
        // RFC 9068, section 2.2.
        if (header == Type.ACCESS && !claims.has("exp")) {
            throw Claims.invalid("exp");
        }
        if (claims.scopes().isEmpty()
                && !stated.contains(Type.ACCESS)
                && ACCESS_CLAIMS.stream().noneMatch(claims::has)) {
            checkUnmarked(claims);
        }
    }

    /** These outweigh token_type, which some endpoints set to Bearer whatever the token. The jti is Okta's. */
    private static boolean hasIdTokenMark(Claims claims) {
        return claims.has("at_hash")
                || claims.has("c_hash")
                || claims.text("jti").startsWith("ID.");
    }

    /** For a token with no type marker: accepts it unless its claims look like another kind of token. */
    private static void checkUnmarked(Claims claims) {
        if (SIGN_IN_CLAIMS.stream().anyMatch(claims::has) || claims.audiences().contains(claims.text("azp"))) {
            throw new TokenRefusedException(Refusal.ID_TOKEN, "it describes a sign-in, and has no scope");
        }
        // How Spring Authorization Server describes refresh tokens and authorization codes.
        if (claims.has("client_id")
                && !claims.has("sub")
                && !claims.has("username")
                && claims.audiences().isEmpty()) {
            throw new TokenRefusedException(
                    Refusal.NOT_ACCESS_TOKEN, "it names a client, but no type, scope, subject or audience");
        }
    }
}
