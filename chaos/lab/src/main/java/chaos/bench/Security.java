package chaos.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import ballast.testing.stubs.Certificates;
import ballast.testing.stubs.Directory;
import ballast.testing.stubs.Fault;
import ballast.testing.stubs.Reply;
import chaos.report.Table;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.BiConsumer;

/** /v1/me with a JWT, and over TLS, beside MVC, the cheaper of the peers. Every build caches the token. */
final class Security implements Benchmark {

    private static final String JWT = "spring.security.oauth2.resourceserver.jwt.";

    // Each iteration opens new connections. With few, TLS handshakes barely affect the result.
    private static final int CONNECTIONS = 16;

    @Override
    public void run(Cores cores, BiConsumer<String, Table> show) throws Exception {
        KeyPair keys = KeyPairGenerator.getInstance("RSA").generateKeyPair();
        try (Directory keyServer = Directory.start()) {
            String modulus =
                    base64(((RSAPublicKey) keys.getPublic()).getModulus().toByteArray());
            keyServer.fault(Fault.reply(
                    Reply.json(200, "{\"keys\":[{\"kty\":\"RSA\",\"e\":\"AQAB\",\"n\":\"" + modulus + "\"}]}")));
            String[] options = {
                JWT + "issuer-uri=" + keyServer.url(), JWT + "jwk-set-uri=" + keyServer.url(), JWT + "audiences=us"
            };
            String token = sign(
                    keys,
                    "{\"sub\":\"demo\",\"aud\":\"us\",\"scope\":\"people:read\",\"iss\":\"" + keyServer.url() + "\"}");
            show.accept(
                    "CPU microseconds per request with a cached JWT",
                    Lineup.cpuOf(
                            cores,
                            List.of(Peer.PLAIN.with("Ballast", options), Peer.MVC.with(Peer.MVC.name(), options)),
                            CONNECTIONS,
                            "/v1/me",
                            subject -> subject.service().get("/v1/me").token(token)));
        }

        Path store = Path.of("chaos/target/bench.p12");
        Files.deleteIfExists(store);
        List<String> tls =
                new ArrayList<>(Certificates.create(store, "ip:127.0.0.1").bundle("own", "keystore"));
        tls.addAll(List.of("server.ssl.bundle=own", "management.server.ssl.enabled=false"));
        Peer ballast = Peer.PLAIN.with("Ballast, tcnative", tls.toArray(String[]::new));
        show.accept(
                "CPU microseconds per request over TLS",
                Lineup.cpuOf(
                        cores,
                        List.of(
                                ballast,
                                ballast.with("Ballast, JDK TLS", "-Dio.netty.handler.ssl.noOpenSsl=true"),
                                Peer.MVC.with(Peer.MVC.name(), tls.toArray(String[]::new))),
                        CONNECTIONS,
                        "/v1/me",
                        subject -> subject.reads()
                                .getFirst()
                                .withUrl(subject.reads().getFirst().url().replace("http:", "https:"))));
    }

    private static String sign(KeyPair keys, String claims) throws GeneralSecurityException {
        String content = base64("{\"alg\":\"RS256\"}".getBytes(UTF_8)) + "." + base64(claims.getBytes(UTF_8));
        Signature signature = Signature.getInstance("SHA256withRSA");
        signature.initSign(keys.getPrivate());
        signature.update(content.getBytes(UTF_8));
        return content + "." + base64(signature.sign());
    }

    private static String base64(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
