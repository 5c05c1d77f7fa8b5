package ballast.internal.client;

import static ballast.internal.client.Outcome.BreakerEffect.FAILURE;
import static ballast.internal.client.Outcome.BreakerEffect.SUCCESS;
import static ballast.internal.client.Outcome.BreakerEffect.UNAVAILABLE;
import static ballast.internal.client.Outcome.BreakerEffect.UNREACHABLE;
import static org.assertj.core.api.Assertions.assertThat;

import ballast.internal.client.Outcome.BreakerEffect;
import ballast.internal.client.Suspects.Call;
import java.time.Duration;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SuspectsTest {
    private static final int MINIMUM_CALLS = 20;
    private static final Duration MEMORY = Duration.ofSeconds(9);

    // Near the end of its range, as System.nanoTime() may be.
    private long now = Long.MAX_VALUE - Duration.ofSeconds(1).toNanos();
    private Suspects suspects = fresh();

    @Test
    void aRecordIsSuspectForItsOwnCallersUntilSeveralAgree() {
        record(100, FAILURE, _ -> call(0, 7, 0));
        assertThat(suspects.includes(call(0, 7, 0))).isTrue();
        assertThat(suspects.includes(call(0, 8, 0))).isFalse();
        assertThat(suspects.includes(call(0, 7, 9))).isFalse();

        record(2, FAILURE, n -> call(0, 7, 1 + n));
        assertThat(suspects.includes(call(0, 7, 9))).isTrue();
        assertThat(suspects.includes(call(0, 8, 9))).isFalse();
    }

    @Test
    void aCallerWhoFailsEverywhereShutsOutOnlyItself() {
        record(100, FAILURE, n -> call(n % 5, n, 0));

        assertThat(suspects.includes(call(9, 999, 0))).isTrue();
        assertThat(suspects.includes(call(0, 0, 1))).isFalse();
    }

    @Test
    void anUnreachableUpstreamIsSuspectForAllUntilACallGetsThrough() {
        record(3, UNREACHABLE, _ -> call(0, 7, 0));
        assertThat(suspects.includes(call(1, 8, 1))).isTrue();

        record(1, FAILURE, _ -> call(0, 7, 0));
        assertThat(suspects.includes(call(1, 8, 1))).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"1,1,1", "1,1,500", "1,5,2", "1,9999,1", "1,9999,500", "2,9999,1", "3,1,2", "8,9999,1", "8,9999,500"})
    void anOutageSoonCoversAllCallsAndStaysSoOnTrialsAlone(int endpoints, int ids, int callers) {
        for (int seed = 0; seed < 50; seed++) {
            suspects = fresh();
            Random random = new Random(seed);
            IntFunction<Call> any = _ -> call(random.nextInt(endpoints), random.nextInt(ids), random.nextInt(callers));
            assertThat(callsLetThrough(1000, any)).as("seed %d", seed).isLessThanOrEqualTo(2 * MINIMUM_CALLS + 2);

            int leaked = 0;
            for (int round = 0; round < 10; round++) {
                pass(Duration.ofSeconds(5));
                record(5, FAILURE, any);
                leaked += callsLetThrough(100, any);
            }
            assertThat(leaked).as("seed %d", seed).isLessThanOrEqualTo(2 * MINIMUM_CALLS);
        }
    }

    @Test
    void noHealthyCallIsSuspectWhateverTheRateOfABrokenRecordEndpointOrCaller() {
        for (int seed = 0; seed < 300; seed++) {
            suspects = fresh();
            Random random = new Random(seed);
            int kind = seed % 3;
            int callers = 1 + random.nextInt(10);
            int brokenPerHealthy = 1 << random.nextInt(9);
            for (int n = 0; n < 2000; n++) {
                pass(Duration.ofMillis(random.nextInt(20)));
                int endpoint = random.nextInt(4);
                int id = random.nextInt(1000);
                int caller = random.nextInt(callers);
                if (random.nextInt(1 + brokenPerHealthy) > 0) {
                    Call broken = call(kind == 0 ? -1 : endpoint, kind == 1 ? -1 : id, kind == 2 ? -1 : caller);
                    suspects.record(broken, FAILURE);
                } else {
                    Call healthy = call(endpoint, id, caller);
                    assertThat(suspects.includes(healthy)).as("seed %d", seed).isFalse();
                    suspects.record(healthy, SUCCESS);
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"1", "50", "5000"})
    void anUpstreamThatServesOneCallInFiftyIsNotSuspect(int ids) {
        Random random = new Random(ids);
        for (int n = 1; n < 10_000; n++) {
            pass(Duration.ofMillis(2));
            Call call = call(0, random.nextInt(ids), random.nextInt(5));
            assertThat(n > 5000 && suspects.includes(call)).isFalse();
            suspects.record(call, n % 50 == 2 ? SUCCESS : UNAVAILABLE);
        }
    }

    @Test
    void anOutageAfterAMixedSpellIsSeenWithinTwoSeconds() {
        record(2, FAILURE, _ -> call(0, 7, 0));
        record(1, SUCCESS, _ -> call(0, 7, 0));
        record(50, FAILURE, _ -> call(0, 7, 0));
        assertThat(suspects.includes(call(0, 7, 0))).isFalse();

        pass(Duration.ofSeconds(2));
        assertThat(suspects.includes(call(0, 7, 0))).isTrue();
    }

    @Test
    void aRecordThatStaysBrokenAndTakesEveryTrialDoesNotProlongAnOutage() {
        record(100, FAILURE, n -> call(n % 4, n, 0));
        Predicate<Integer> shutOut = endpoint -> suspects.includes(call(endpoint, 999, 0));
        assertThat(IntStream.range(0, 5).boxed()).allMatch(shutOut);

        for (int round = 0; round < 2; round++) {
            pass(Duration.ofSeconds(5));
            record(5, FAILURE, _ -> call(0, 7, 0));
        }
        assertThat(IntStream.range(0, 5).boxed()).noneMatch(shutOut);
    }

    @Test
    void stateIsBoundedAndExpires() {
        record(1000, SUCCESS, n -> call(n, n, n));
        assertThat(suspects.size()).isZero();
        assertThat(suspects.isQuiet()).isTrue();

        record(50_000, FAILURE, n -> call(n, n, n));
        assertThat(suspects.size()).isEqualTo(2048);
        assertThat(suspects.isQuiet()).isFalse();

        pass(MEMORY);
        assertThat(suspects.isQuiet()).isTrue();
        assertThat(suspects.includes(call(49_999, 49_999, 49_999))).isFalse();
        record(1, FAILURE, n -> call(n, n, n));
        assertThat(suspects.size()).isEqualTo(2);
    }

    @Test
    void aSuccessEndsTheStreaksOfItsRecordAndUpstream() {
        record(100, FAILURE, n -> call(n % 5, n % 20, 0));
        record(1, SUCCESS, _ -> call(0, 0, 0));
        pass(Duration.ofSeconds(2));

        assertThat(suspects.includes(call(0, 0, 0))).isFalse();
        assertThat(suspects.includes(call(9, 999, 0))).isFalse();
    }

    @Test
    void aNewStreakInheritsNoCallersRecordsOrEndpoints() {
        record(100, FAILURE, n -> call(0, n, n));
        record(3, FAILURE, n -> call(1 + n, 0, n));
        record(1, SUCCESS, _ -> call(0, 999, 0));
        pass(Duration.ofSeconds(2));

        record(2, FAILURE, n -> call(0, n, 0));
        assertThat(suspects.includes(call(0, 999, 0))).as("too few records").isFalse();
        record(MINIMUM_CALLS, FAILURE, n -> call(0, n, 0));
        assertThat(suspects.includes(call(0, 999, 0))).isTrue();
        assertThat(suspects.includes(call(0, 999, 1))).as("another caller").isFalse();
        assertThat(suspects.includes(call(9, 999, 0))).as("another endpoint").isFalse();
    }

    @Test
    void failuresTooLongAgoDoNotAddToAStreak() {
        record(2, FAILURE, _ -> call(0, 7, 0));
        pass(MEMORY);
        record(2, FAILURE, _ -> call(0, 7, 0));

        assertThat(suspects.includes(call(0, 7, 0))).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"0, true", "1, false"})
    void anUpstreamThatIsReachableOnAndOffIsNotSuspect(int unreachableBefore, boolean suspect) {
        record(unreachableBefore, UNREACHABLE, _ -> call(0, 7, 0));
        record(1, SUCCESS, _ -> call(0, 7, 0));
        record(3, UNREACHABLE, _ -> call(0, 7, 0));

        assertThat(suspects.includes(call(0, 7, 0))).isEqualTo(suspect);
    }

    private int callsLetThrough(int offered, IntFunction<Call> calls) {
        int through = 0;
        for (int n = 0; n < offered; n++) {
            Call call = calls.apply(n);
            if (!suspects.includes(call)) {
                through++;
                suspects.record(call, FAILURE);
            }
        }
        return through;
    }

    private void record(int count, BreakerEffect effect, IntFunction<Call> calls) {
        IntStream.range(0, count).forEach(n -> suspects.record(calls.apply(n), effect));
    }

    private void pass(Duration time) {
        now += time.toNanos();
    }

    private Suspects fresh() {
        return new Suspects(MINIMUM_CALLS, MEMORY, () -> now);
    }

    private static Call call(int endpoint, int id, int caller) {
        return new Call(endpoint, endpoint + "/" + id, caller);
    }
}
