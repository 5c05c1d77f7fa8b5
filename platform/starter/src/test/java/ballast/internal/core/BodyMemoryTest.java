package ballast.internal.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.opentelemetry.context.Context;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BodyMemoryTest {

    private static final long MB = 1_000_000;

    private final BodyMemory memory = new BodyMemory(32 * MB);

    @Test
    void aCallerOnItsOwnGetsMostOfTheBudgetAndLeavesRoom() {
        assertThat(fill(1)).isBetween(23L, 24L);
        assertThat(fill(2)).isGreaterThanOrEqualTo(5);
    }

    @Test
    void aBodyOnItsOwnFitsWhateverItsSizeAndLeavesRoom() {
        assertThat(grows(lease(1), 100 * MB)).isTrue();
        assertThat(grows(lease(1), MB)).isFalse();
        assertThat(grows(lease(2), MB)).isTrue();
    }

    /** Each upload takes 50 steps, so the budget has room for 32 in that time, or 24 of one caller. */
    @ParameterizedTest
    @CsvSource({"1, 1", "1, 20", "10, 5", "100000, 1", "100000, 20"})
    void uploadsKeepFinishingUnderSteadyOverload(int callers, int arrivalsPerStep) {
        class Upload {
            BodyMemory.Lease lease;
            long received;
        }
        Random random = new Random(1);
        List<Upload> uploads = new ArrayList<>();
        int finished = 0;
        for (int step = 0; step < 1000; step++) {
            for (int i = 0; i < arrivalsPerStep; i++) {
                uploads.add(new Upload());
                uploads.getLast().lease = lease(random.nextInt(callers));
            }
            Collections.shuffle(uploads, random);
            for (Upload upload : List.copyOf(uploads)) {
                upload.received += MB / 50;
                boolean fits = grows(upload.lease, upload.received);
                assertThat(memory.used()).isLessThanOrEqualTo(32 * MB);
                if (!fits || upload.received == MB) {
                    finished += fits ? 1 : 0;
                    upload.lease.dispose();
                    uploads.remove(upload);
                }
            }
        }
        assertThat(finished).isGreaterThanOrEqualTo(20 * 20);
        uploads.forEach(upload -> upload.lease.dispose());
        assertThat(memory.used()).isZero();
        assertThat(memory).extracting("heldByCaller").isEqualTo(Map.of());
    }

    /** How many bodies of 1 MB the caller gets in, all of which start before any has grown. */
    private long fill(int caller) {
        List<BodyMemory.Lease> started = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            started.add(lease(caller));
            started.getLast().require(20_000);
        }
        return started.stream().filter(lease -> grows(lease, MB)).count();
    }

    private BodyMemory.Lease lease(int caller) {
        return memory.lease(
                new RequestContext(Context.root(), null, InetSocketAddress.createUnresolved("caller-" + caller, 0)));
    }

    private static boolean grows(BodyMemory.Lease lease, long bytes) {
        try {
            lease.require(bytes);
            return true;
        } catch (Problem _) {
            return false;
        }
    }
}
