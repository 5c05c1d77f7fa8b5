package ballast.testing.stubs;

import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A self-signed certificate in a PKCS12 file, which serves as both key store and trust store. */
public record Certificates(Path file) {

    private static final String PASSWORD = "changeit";

    /** @param subject such as {@code ip:127.0.0.1} */
    public static Certificates create(Path file, String subject) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString()));
        command.addAll(List.of("-genkeypair -alias test -keyalg EC -dname CN=test -validity 2".split(" ")));
        command.addAll(List.of("-ext", "san=" + subject, "-keystore", file.toString(), "-storepass", PASSWORD));
        String output = Child.output(command, Duration.ofMinutes(1));
        if (!Files.exists(file)) {
            throw new IllegalStateException("keytool failed: " + output);
        }
        return new Certificates(file);
    }

    /** The settings for a Spring SSL bundle. The store is {@code keystore} or {@code truststore}. */
    public List<String> bundle(String name, String store) {
        String prefix = "spring.ssl.bundle.jks." + name + "." + store;
        return List.of(prefix + ".location=" + file, prefix + ".password=" + PASSWORD);
    }

    public SslContext server() throws Exception {
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(store(), PASSWORD.toCharArray());
        return SslContextBuilder.forServer(keys).build();
    }

    public SSLContext trustingClient() throws Exception {
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store());
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }

    /** Writes the certificate and its key as one PEM file, for servers that read nothing else. */
    public Path pem() throws Exception {
        Base64.Encoder base64 = Base64.getMimeEncoder();
        String block = "-----BEGIN %1$s-----%n%2$s%n-----END %1$s-----%n";
        byte[] certificate = store().getCertificate("test").getEncoded();
        byte[] key = store().getKey("test", PASSWORD.toCharArray()).getEncoded();
        return Files.writeString(
                Path.of(file + ".pem"),
                block.formatted("CERTIFICATE", base64.encodeToString(certificate))
                        + block.formatted("PRIVATE KEY", base64.encodeToString(key)));
    }

    private KeyStore store() throws Exception {
        return KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    }
}
