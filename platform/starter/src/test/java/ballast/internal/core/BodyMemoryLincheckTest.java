package ballast.internal.core;

import io.opentelemetry.context.Context;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("lincheck")
class BodyMemoryLincheckTest {

    private static final long MB = 1_000_000;

    @Test
    void aLeaseThatGrowsAsItIsDisposedHoldsNothing() {
        Race.check(150, () -> {
            BodyMemory memory = new BodyMemory(32 * MB);
            BodyMemory.Lease lease = memory.lease(null);
            lease.require(MB);

            Race.run(lease, () -> lease.require(2 * MB), lease::dispose);

            Race.require(memory.used() == 0, "Memory leaked.");
        });
    }

    @Test
    void ofTwoBodiesThatDoNotBothFitExactlyOneIsRefused() {
        Race.check(150, () -> {
            BodyMemory memory = new BodyMemory(32 * MB);
            AtomicInteger refused = new AtomicInteger();
            Consumer<BodyMemory.Lease> upload = lease -> {
                try {
                    lease.require(20 * MB);
                } catch (Problem _) {
                    refused.incrementAndGet();
                }
            };

            BodyMemory.Lease one = memory.lease(null);
            BodyMemory.Lease other = memory.lease(new RequestContext(Context.root(), null, null));

            Race.run(memory, () -> upload.accept(one), () -> upload.accept(other));

            Race.require(refused.get() == 1, "Both were refused, or neither.");
            Race.require(memory.used() == 20 * MB, "The refused body is still counted.");
        });
    }
}
