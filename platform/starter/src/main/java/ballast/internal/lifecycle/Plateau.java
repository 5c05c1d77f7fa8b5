package ballast.internal.lifecycle;

import java.time.Duration;
import java.util.LongSummaryStatistics;

/**
 * Tells when rounds of equal work have stopped getting much quicker. The large gain, from leaving the interpreter, comes
 * within a few thousand requests. The optimising compiler then needs several times as long, and can work beside traffic
 * unless the CPU is slow.
 */
final class Plateau {

    // Above the noise between rounds, and above what the optimising compiler gains in as many.
    private static final double GAIN = 0.2;
    // So that a collection or a slow moment does not end it, while the compilers take half of a single CPU.
    private static final int PATIENCE = 4;
    // A CPU whose mean round is longer could not serve a few hundred requests a second beside the compilers.
    private static final Duration SLOW_ROUND = Duration.ofMillis(500);
    // With the first round, 5,000 requests, at which a method is optimised.
    private static final int ROUNDS_IF_SLOW = 19;

    private double toBeat = Double.POSITIVE_INFINITY;
    private int roundsWithoutGain;
    private final LongSummaryStatistics rounds = new LongSummaryStatistics();

    void add(long nanos) {
        rounds.accept(nanos);
        if (nanos < toBeat) {
            toBeat = nanos * (1 - GAIN);
            roundsWithoutGain = 0;
        } else {
            roundsWithoutGain++;
        }
    }

    boolean isReached() {
        boolean slow = rounds.getAverage() > SLOW_ROUND.toNanos();
        return roundsWithoutGain >= PATIENCE && (!slow || rounds.getCount() >= ROUNDS_IF_SLOW);
    }
}
