package ballast.parity;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import ballast.testing.stubs.Certificates;
import ballast.testing.stubs.Listener;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;

class ReloadedBundleTest {

    @EnableAutoConfiguration
    static class Empty {}

    /** Actuator shares the port here, where its probes need no token either. */
    @Test
    void theListenerTakesARenewedCertificate(@TempDir Path folder) throws Exception {
        Certificates served = Certificates.create(folder.resolve("served.p12"), "ip:127.0.0.1");
        Certificates renewed = Certificates.create(folder.resolve("renewed.p12"), "ip:127.0.0.1");
        List<String> settings = new ArrayList<>(served.bundle("api", "keystore"));
        int port = Listener.freePort();
        settings.addAll(List.of(
                "server.address=127.0.0.1",
                "server.port=" + port,
                "management.server.port=" + port,
                "server.ssl.bundle=api",
                "spring.ssl.bundle.jks.api.reload-on-update=true",
                "spring.ssl.bundle.watch.file.quiet-period=100ms"));
        try (Dependencies dependencies = new Dependencies();
                var _ = dependencies.run(new SpringApplicationBuilder(Empty.class), settings)) {
            assertThat(probe(port, served)).isEqualTo(200);
            assertThatIOException().isThrownBy(() -> probe(port, renewed));

            Files.copy(renewed.file(), served.file(), REPLACE_EXISTING);

            await().atMost(Duration.ofSeconds(30)).ignoreExceptions().until(() -> probe(port, renewed) == 200);
        }
    }

    private static int probe(int port, Certificates trusted) throws Exception {
        URI url = URI.create("https://127.0.0.1:" + port + "/actuator/health/readiness");
        try (HttpClient client =
                HttpClient.newBuilder().sslContext(trusted.trustingClient()).build()) {
            return client.send(HttpRequest.newBuilder(url).build(), HttpResponse.BodyHandlers.discarding())
                    .statusCode();
        }
    }
}
