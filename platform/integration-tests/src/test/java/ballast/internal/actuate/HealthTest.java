package ballast.internal.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ballast.internal.runtime.RequestLoops;
import ballast.testing.Fixture;
import ballast.testing.FixtureService;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.web.server.context.WebServerApplicationContext;

class HealthTest {

    @RegisterExtension
    static final FixtureService service = Fixture.with("ballast.threads.stuck-after=1s");

    @Test
    void theProbesFailWhileALoopIsStuckAndRecoverWithIt() {
        AtomicBoolean stuck = new AtomicBoolean(true);
        service.bean(RequestLoops.class).group().execute(() -> {
            while (stuck.get()) {
                // Spins, since BlockHound would end any real wait.
            }
        });
        try {
            await().until(() -> probes().equals(List.of(503, 503)));
        } finally {
            stuck.set(false);
        }
        await().until(() -> probes().equals(List.of(200, 200)));
    }

    @Test
    void theProbesFailOnceTheListenerHasGone() {
        try (FixtureService other = Fixture.with("server.shutdown=immediate").start()) {
            ((WebServerApplicationContext) other.context()).getWebServer().stop();
            assertThat(other.management("/actuator/health/liveness").status()).isEqualTo(503);
        }
    }

    private static List<Integer> probes() {
        return Stream.of("liveness", "readiness")
                .map(probe -> service.management("/actuator/health/" + probe).status())
                .toList();
    }
}
