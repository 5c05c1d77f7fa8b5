package ballast.internal.lifecycle;

import java.time.Duration;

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
    // While rounds are this slow, the CPU could not serve a few hundred requests a second beside the compilers.
    private static final Duration SLOW_ROUND = Duration.ofMillis(500);
    private static final int PATIENCE_WHILE_SLOW = 16;

    private double toBeat = Double.POSITIVE_INFINITY;
    private int roundsWithoutGain;
    private boolean slow;

    void add(long nanos) {
        slow = nanos > SLOW_ROUND.toNanos();
        if (nanos < toBeat) {
            toBeat = nanos * (1 - GAIN);
            roundsWithoutGain = 0;
        } else {
            roundsWithoutGain++;
        }
    }

    boolean isReached() {
        return roundsWithoutGain >= (slow ? PATIENCE_WHILE_SLOW : PATIENCE);
    }
}
