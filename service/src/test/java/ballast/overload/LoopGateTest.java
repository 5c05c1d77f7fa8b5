package ballast.overload;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A simulated loop, whose turns serve what arrived before they began. Times are in milliseconds. */
class LoopGateTest {

    private static final double REFUSAL_COST = 0.02;

    private double now;
    private int refused;
    private final List<Double> latencies = new ArrayList<>();

    @ParameterizedTest
    @CsvSource({"1,1.2", "1,3", "1,10", "10,3", "10,10", "40,3"})
    void underOverloadTheLoopStaysBusyAndAnswersSoon(double cost, double times) {
        play(cost, times, 0, 5000);
        assertThat(latencies.size() * cost / 10_000).isGreaterThan(times > 3 ? 0.7 : 0.9);
        assertThat(Collections.max(latencies)).isLessThan(250);
    }

    @ParameterizedTest
    @CsvSource({"1,0", "1,300", "1,1000", "10,300", "10,1000"})
    void at70PercentLoadPausesCostNoRequest(double cost, double pause) {
        play(cost, 0.7, pause, 5000);
        assertThat(latencies).isNotEmpty();
        assertThat(refused).isZero();
    }

    @ParameterizedTest
    @CsvSource({"1,500,1000", "1,500,1200", "10,500,1100", "1,1000,2000"})
    void norDoesAPauseDuringTheRecoveryFromAnother(double cost, double pause, double apart) {
        play(cost, 0.7, pause, apart, 10_000);
        assertThat(latencies).isNotEmpty();
        assertThat(refused).isZero();
    }

    /** Runs for 20 s, with the gaps between pauses taken in turn, and keeps the latencies of the second half. */
    private void play(double cost, double load, double pause, double... gaps) {
        Random random = new Random(1);
        Deque<Runnable> tasks = new ArrayDeque<>();
        LoopGate gate = new LoopGate(tasks::add, Duration.ofMillis(50), () -> (long) (now * 1e6));
        double arrival = 0;
        double nextPause = 1000;
        int pauses = 0;
        while (now < 20_000) {
            now = Math.max(now, arrival);
            for (double turnStart = now; arrival <= turnStart; arrival += random.nextDouble() * 2 * cost / load) {
                boolean admitted = gate.admit();
                now += admitted ? cost : REFUSAL_COST;
                refused += admitted ? 0 : 1;
                if (admitted && now > 10_000) {
                    latencies.add(now - arrival);
                }
                if (now > nextPause) {
                    now += pause;
                    nextPause += gaps[pauses++ % gaps.length];
                }
            }
            tasks.remove().run();
        }
    }
}
