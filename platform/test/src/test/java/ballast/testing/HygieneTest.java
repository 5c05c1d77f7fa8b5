package ballast.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufAllocator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.testkit.engine.EngineTestKit;
import reactor.core.scheduler.Schedulers;

/** Runs two canaries under the build's own JUnit settings. Each passes its test, and must still fail its class. */
class HygieneTest {

    static class Blocks {
        @Test
        void andSwallowsTheError() {
            CompletableFuture<Boolean> swallowed = new CompletableFuture<>();
            Schedulers.parallel().schedule(() -> {
                try {
                    Thread.sleep(1);
                    swallowed.complete(false);
                } catch (Throwable error) {
                    swallowed.complete(true);
                }
            });
            assertThat(swallowed.join()).isTrue();
        }
    }

    static class Leaks {
        @Test
        void aBuffer() {
            assertThat(ByteBufAllocator.DEFAULT.directBuffer().refCnt()).isOne();
        }
    }

    @Test
    void aBlockingCallFailsTheBuild() {
        assertThat(failuresOf(Blocks.class)).singleElement().asString().contains("An event loop was blocked");
    }

    @Test
    void aLeakedBufferFailsTheBuild() {
        assertThat(failuresOf(Leaks.class)).singleElement().asString().contains("ByteBuf leaked", "aBuffer");
    }

    private static List<Throwable> failuresOf(Class<?> canary) {
        return EngineTestKit.engine("junit-jupiter")
                .enableImplicitConfigurationParameters(true)
                .selectors(DiscoverySelectors.selectClass(canary))
                .execute()
                .allEvents()
                .failed()
                .map(event -> event.getRequiredPayload(TestExecutionResult.class)
                        .getThrowable()
                        .orElseThrow())
                .toList();
    }
}
