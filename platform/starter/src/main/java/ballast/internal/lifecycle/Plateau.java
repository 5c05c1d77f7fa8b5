package ballast.internal.lifecycle;

/**
 * Tells when rounds of equal work have stopped getting much quicker. The large gain, from leaving the interpreter, comes
 * within a few thousand requests. The optimising compiler then needs several times as long, and can work beside traffic.
 */
final class Plateau {

    // Above the noise between rounds, and above what the optimising compiler gains in as many.
    private static final double GAIN = 0.2;
    // So that a collection or a slow moment does not end it, while the compilers take half of a single CPU.
    private static final int PATIENCE = 4;

    private double toBeat = Double.POSITIVE_INFINITY;
    private int roundsWithoutGain;

    void add(long nanos) {
        if (nanos < toBeat) {
            toBeat = nanos * (1 - GAIN);
            roundsWithoutGain = 0;
        } else {
            roundsWithoutGain++;
        }
    }

    boolean isReached() {
        return roundsWithoutGain >= PATIENCE;
    }
}
