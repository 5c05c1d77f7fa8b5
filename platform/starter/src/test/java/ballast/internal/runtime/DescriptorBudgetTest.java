package ballast.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DescriptorBudgetTest {

    @Test
    void theDeployedLimitLeavesTheDefaultsAlone() {
        DescriptorBudget budget = new DescriptorBudget(65_535, 50, 4, 16_000, 2 * 2048);
        assertThat(budget.inboundConnections()).isEqualTo(16_000);
        assertThat(budget.managementConnections()).isEqualTo(1000);
        assertThat(budget.upstreamCalls(2048)).isEqualTo(2048);
        assertThat(budget.upstreamConnectionsPerLoop(2048)).isEqualTo(2048);
        assertThat(budget.inboundStreams(12_000)).isEqualTo(12_000);
        assertThat(budget.upstreamStreams(12_000)).isEqualTo(12_000);
    }

    @Test
    void streamsLeaveConnectionsForRequestsAndCalls() {
        DescriptorBudget budget = new DescriptorBudget(4096, 50, 1, 1600, 1000);
        assertThat(budget.inboundStreams(12_000)).isEqualTo(1500);
        assertThat(budget.upstreamStreams(12_000)).isBetween(1000, 4096 - 1600 - 1000);
    }

    @Test
    void everyCapReachedAtOnceStillLeavesAReserve() {
        Random random = new Random(1);
        for (int i = 0; i < 10_000; i++) {
            int limit = 512 + random.nextInt(1 << random.nextInt(20));
            int loops = 1 + random.nextInt(16);
            int[] upstreams = random.ints(1 + random.nextInt(3), 1000, 4000).toArray();
            DescriptorBudget budget = new DescriptorBudget(
                    limit, 60, loops, 16_000, IntStream.of(upstreams).sum());
            int pooled = loops
                    * IntStream.of(upstreams)
                            .map(budget::upstreamConnectionsPerLoop)
                            .sum();
            int inbound = budget.inboundConnections() + budget.managementConnections() + 2 * ConnectionCap.MAX_OVER;
            assertThat(limit - 60 - pooled - inbound).isGreaterThanOrEqualTo(48);
            assertThat(budget.inboundConnections()).isGreaterThanOrEqualTo(Math.min(16_000, limit / 4));
        }
    }

    @Test
    void callersGetWhatTheUpstreamsCannotUseAtTwoConnectionsACall() {
        DescriptorBudget few = new DescriptorBudget(4096, 50, 4, 16_000, 100);
        DescriptorBudget more = new DescriptorBudget(4096, 50, 4, 16_000, 300);

        assertThat(few.inboundConnections() - more.inboundConnections()).isEqualTo(2 * 200);
        assertThat(more.upstreamCalls(300)).isEqualTo(300);
    }

    @Test
    void eachLoopHasFourDescriptorsSetAside() {
        DescriptorBudget few = new DescriptorBudget(4096, 50, 2, 16_000, 100);
        DescriptorBudget more = new DescriptorBudget(4096, 50, 12, 16_000, 100);

        assertThat(few.inboundConnections() - more.inboundConnections()).isEqualTo(4 * 10);
    }

    @Test
    void aLimitTooLowToServeStopsStartUp() {
        assertThatThrownBy(() -> new DescriptorBudget(128, 40, 2, 16_000, 2048)).hasMessageContaining("ulimit -n");
    }
}
