package ballast.testing.stubs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import reactor.netty.http.server.HttpServerRequest;

/** An RFC 7662 introspection endpoint. The token {@code demo} has both scopes; unknown tokens are inactive. */
public final class Identity extends Stub {

    public static final String CLIENT_ID = "service";
    public static final String CLIENT_SECRET = "stand-in-secret";
    private static final String PATH = "/introspect";
    private static final String CREDENTIALS =
            "Basic " + Base64.getEncoder().encodeToString((CLIENT_ID + ":" + CLIENT_SECRET).getBytes(UTF_8));

    private final Map<String, String> claimsByToken = new ConcurrentHashMap<>();

    private Identity(Listener listener) {
        super(listener);
    }

    public static Identity start() {
        return start(Listener.LOOPBACK);
    }

    public static Identity start(Listener listener) {
        Identity identity = new Identity(listener);
        identity.register("demo", "demo", "people:read people:write");
        identity.listen();
        return identity;
    }

    /** A token that outlives any run. */
    public void register(String token, String subject, String scope) {
        register(token, subject, scope, Instant.now().plus(Duration.ofDays(365)));
    }

    /** The token stays {@code active} past its expiry, so that honouring {@code exp} is up to the caller. */
    public void register(String token, String subject, String scope, Instant expiry) {
        Map<String, ?> claims = Map.of("active", true, "sub", subject, "scope", scope, "exp", expiry.getEpochSecond());
        claimsByToken.put(token, JSON.writeValueAsString(claims));
    }

    /** Gives the token {@code demo} the claims in a team's file. */
    void register(RoutesFile file) {
        Map<String, Object> claims = new HashMap<>(file.token());
        claims.put("active", true);
        // Marks it as an access token, since the file's claims may not.
        claims.putIfAbsent("token_type", "Bearer");
        claimsByToken.put("demo", JSON.writeValueAsString(claims));
    }

    /** The full URL of the endpoint. */
    @Override
    public String url() {
        return super.url() + PATH;
    }

    @Override
    Reply answer(HttpServerRequest request, String body) {
        if (!request.method().equals(HttpMethod.POST) || !request.fullPath().equals(PATH)) {
            return Reply.json(404, "{\"error\":\"not_found\"}");
        }
        if (!CREDENTIALS.equals(request.requestHeaders().get("Authorization"))) {
            return Reply.json(401, "{\"error\":\"invalid_client\"}");
        }
        List<String> token = new QueryStringDecoder(body, false).parameters().getOrDefault("token", List.of(""));
        return Reply.json(200, claimsByToken.getOrDefault(token.get(0), "{\"active\":false}"));
    }
}
