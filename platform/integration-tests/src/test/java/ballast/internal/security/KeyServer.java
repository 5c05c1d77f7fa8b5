package ballast.internal.security;

import ballast.testing.stubs.Directory;
import ballast.testing.stubs.Fault;
import ballast.testing.stubs.Reply;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;

/** An issuer of JWTs that publishes its keys and its RFC 8414 metadata, the last place where discovery looks. */
final class KeyServer implements AutoCloseable {

    private final Directory server = Directory.start();

    static RSAKey key(String id) {
        try {
            return new RSAKeyGenerator(2048).keyID(id).generate();
        } catch (JOSEException e) {
            throw new IllegalStateException(e);
        }
    }

    String issuer() {
        return server.url();
    }

    String keysUrl() {
        return issuer() + "/keys";
    }

    int keyFetches() {
        return server.calls("GET /keys");
    }

    void publish(JWK... keys) {
        Map<String, String> documents = Map.of(
                "/keys",
                new JWKSet(List.of(keys)).toString(),
                "/.well-known/oauth-authorization-server",
                "{\"issuer\":\"%s\",\"jwks_uri\":\"%s\"}".formatted(issuer(), keysUrl()));
        server.fault((request, response, normal) -> Reply.json(
                        documents.containsKey(request.uri()) ? 200 : 404, documents.getOrDefault(request.uri(), "{}"))
                .send(response));
    }

    void fail(Fault fault) {
        server.fault(fault);
    }

    /** A new access token for the caller "ada read". */
    String token(RSAKey key) {
        return sign(key, null, Map.of("sub", "ada", "aud", "service", "scope", "read", "jti", "" + UUID.randomUUID()));
    }

    String sign(RSAKey key, String type, Map<String, ?> claims) {
        Map<String, Object> all = new HashMap<>(
                Map.of("iss", issuer(), "exp", Instant.now().plusSeconds(600).getEpochSecond()));
        all.putAll(claims);
        all.values().removeIf(Objects::isNull);
        JWSHeader header = new JWSHeader.Builder(JWSAlgorithm.RS256)
                .keyID(key.getKeyID())
                .type(type == null ? null : new JOSEObjectType(type))
                .build();
        try {
            JWSObject jwt = new JWSObject(header, new Payload(all));
            jwt.sign(new RSASSASigner(key));
            return jwt.serialize();
        } catch (JOSEException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        server.close();
    }
}
