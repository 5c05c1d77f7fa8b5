package ballast.internal.limit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ballast.internal.core.Pressure;
import ballast.internal.core.Priority;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Times are in seconds. */
class AdaptiveLimitTest {

    private final AdaptiveLimit limit = new AdaptiveLimit(0.05);
    private final SimulatedTime time = new SimulatedTime();

    // The route: a fixed latency, behind a bottleneck that serves so many a second.
    private double latency = 0.02;
    private double capacity = Double.POSITIVE_INFINITY;
    private double freeAt;
    private double lastLatency;

    @ParameterizedTest
    @CsvSource({"CRITICAL, 30", "NORMAL, 30", "SHEDDABLE, 15"})
    void aColdRouteAdmitsHalfASecondOfModestTraffic(Priority priority, int permits) {
        assertThat(fill(priority)).hasSize(permits);
        assertThat(limit.inProgress()).isEqualTo(permits);
        assertThat(limit.maxRate()).isInfinite();
    }

    @Test
    void requestsThatHangStopCounting() {
        fill(Priority.NORMAL);

        assertThat(limit.hasRoom(Priority.NORMAL, 0.5)).isFalse();
        assertThat(limit.hasRoom(Priority.NORMAL, 0.51)).isTrue();
    }

    @Test
    void aBusyRouteHasRoomForTwiceItsThroughput() {
        offer(500, 5);
        time.advance(0.1);

        // 1,000 a second, for its latency and a quarter of a second.
        assertThat(fill(Priority.NORMAL)).hasSizeBetween(260, 290);
    }

    @ParameterizedTest
    @CsvSource({"0.02, 1.25", "0.6, 0"})
    void aBurstIsDelayedOnlyIfSaturationWouldShowInTime(double own, double maxDelay) {
        latency = own;
        offer(20, 5);

        assertThat(limit.maxQueueDelay(time.now())).isEqualTo(maxDelay);
    }

    @Test
    void aWindowInWhichEveryCallerGaveUpStopsAdmissions() {
        List<Permit> permits = fill(Priority.NORMAL);

        permits.subList(0, 10).forEach(permit -> limit.release(permit, RouteLimiter.Result.ABANDONED, 0.4, 0.4));

        assertThat(limit.hasRoom(Priority.NORMAL, 0.4)).isFalse();
        assertThat(limit.maxQueueDelay(0.4)).isInfinite();
    }

    @Test
    void failuresSayNothingAboutLoad() {
        List<Permit> permits = fill(Priority.NORMAL);

        permits.subList(0, 10).forEach(permit -> limit.release(permit, RouteLimiter.Result.FAILED, 0.4, 0.4));

        assertThat(limit.hasRoom(Priority.NORMAL, 0.4)).isTrue();
        assertThat(limit.maxQueueDelay(0.4)).isEqualTo(0.625);
    }

    @Test
    void anOverloadedRouteIsKeptAtItsCapacityWithAShortQueue() {
        capacity = 200;
        offer(100, 5);
        assertThat(limit.mayBeOverloaded()).isFalse();

        offer(600, 3);

        assertThat(limit.isSaturated()).isTrue();
        assertThat(limit.mayBeOverloaded()).isTrue();
        assertThat(limit.maxRate()).isCloseTo(300, within(30.0));
        assertThat(offer(600, 2)).isBetween(380, 420);
        assertThat(lastLatency).isLessThan(0.1);
    }

    @Test
    void theLimitIsLiftedOnceItGoesUnused() {
        capacity = 200;
        offer(100, 5);
        offer(600, 3);

        offer(100, 0.8);
        assertThat(limit.isSaturated()).isTrue();
        offer(100, 1);
        assertThat(limit.isSaturated()).isFalse();
    }

    @Test
    void aRouteThatOnlyGetsSlowerIsNotLimited() {
        offer(100, 5);
        latency = 0.3;

        assertThat(offer(100, 10)).isEqualTo(1000);
        assertThat(limit.isSaturated()).isFalse();
    }

    @Test
    void aRouteWhoseCapacityFallsIsFoundSaturated() {
        offer(200, 5);
        capacity = 100;

        offer(200, 6);

        assertThat(limit.isSaturated()).isTrue();
        assertThat(lastLatency).isLessThan(0.15);
    }

    @Test
    void aSaturatedRoutesLimitFollowsItsCapacityUp() {
        capacity = 200;
        offer(100, 5);
        offer(600, 3);
        capacity = 2000;
        offer(3000, 3);

        assertThat(offer(3000, 1)).isBetween(1900, 2100);
    }

    @Test
    void aRiseInLoadIsSuspectUntilTheRouteHasKeptUpForASecond() {
        offer(100, 10);

        offer(200, 0.8);
        assertThat(limit.mayBeOverloaded()).isTrue();
        offer(200, 1);
        assertThat(limit.mayBeOverloaded()).isFalse();
    }

    @Test
    void theBaselineFollowsARouteThatGetsQuicker() {
        latency = 0.6;
        offer(20, 5);
        latency = 0.02;
        offer(20, 5);

        assertThat(limit.maxQueueDelay(time.now())).isEqualTo(1.25);
    }

    @ParameterizedTest
    @CsvSource({"0.01, false", "0.2, true"})
    void aCallerThatGivesUpIsASignOfOverloadUnlessItWasHasty(double waited, boolean sign) {
        offer(100, 5);

        limit.release(limit.acquire(time.now()), RouteLimiter.Result.ABANDONED, waited, time.now());

        assertThat(limit.mayBeOverloaded()).isEqualTo(sign);
    }

    /** At its usual rate, most requests stall and a few are as quick as ever. */
    @ParameterizedTest
    @CsvSource({"NONE, false", "BACKLOG, true"})
    void aPileUpStartsAProbeAtOnceIfTheLoopIsHoldingLoadBack(Pressure onLoop, boolean probed) {
        latency = 0.002;
        offer(1000, 5);

        int admitted = 0;
        for (int n = 0; n < 400; n++) {
            limit.arrived(onLoop);
            if (limit.hasRoom(Priority.NORMAL, time.now())) {
                admitted++;
                Permit permit = limit.acquire(time.now());
                if (n % 10 == 0) {
                    serve(permit);
                }
            }
            time.advance(0.001);
        }

        assertThat(admitted).isBetween(probed ? 100 : 400, probed ? 300 : 400);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 5, 7, 9, 11, 13, 15, 17, 19})
    void aBurstThatIsServedPromptlyIsNoPileUp(int hundredths) {
        offer(200, 5 + hundredths / 100.0);

        for (int n = 0; n < 100; n++) {
            limit.arrived(Pressure.BACKLOG);
            serve(limit.acquire(time.now()));
        }

        assertThat(offer(200, 0.5)).isEqualTo(100);
        assertThat(limit.isSaturated()).isFalse();
    }

    private List<Permit> fill(Priority priority) {
        List<Permit> permits = new ArrayList<>();
        while (limit.hasRoom(priority, time.now()) && permits.size() < 1000) {
            permits.add(limit.acquire(time.now()));
        }
        return permits;
    }

    /** Returns how many were admitted. The others are refused at once. */
    private int offer(int perSecond, double seconds) {
        int admitted = 0;
        for (int n = 0; n < perSecond * seconds; n++) {
            limit.arrived(Pressure.NONE);
            if (limit.hasRoom(Priority.NORMAL, time.now())) {
                admitted++;
                serve(limit.acquire(time.now()));
            }
            time.advance(1.0 / perSecond);
        }
        return admitted;
    }

    private void serve(Permit permit) {
        freeAt = Math.max(freeAt, time.now()) + 1 / capacity;
        double took = freeAt - time.now() + latency;
        time.after(took, () -> {
            lastLatency = took;
            limit.release(permit, RouteLimiter.Result.SERVED, took, time.now());
        });
    }
}
