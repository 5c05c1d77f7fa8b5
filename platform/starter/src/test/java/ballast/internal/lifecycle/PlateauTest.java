package ballast.internal.lifecycle;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PlateauTest {

    @Test
    void isReachedFourRoundsAfterTheLastLargeGain() {
        assertThat(roundsTaken(800, 400, 200, 195, 190, 185, 180, 175)).isEqualTo(7);
    }

    @Test
    void smallGainsAddUp() {
        assertThat(roundsTaken(100, 90, 81, 73, 66, 59, 56, 56, 56, 56, 56, 56)).isEqualTo(11);
    }

    @Test
    void aSlowMomentNeitherEndsItNorMakesTheNextRoundAGain() {
        assertThat(roundsTaken(400, 900, 800, 200, 900, 200)).isEqualTo(8);
    }

    @Test
    void aSlowCpuGoesOnUntilItIsQuickEnoughOrHasHadNineteenRounds() {
        assertThat(roundsTaken(560, 540, 520, 500, 480, 460)).isEqualTo(8);
        assertThat(roundsTaken(600)).isEqualTo(19);
    }

    /** In milliseconds. The last is repeated. */
    private static int roundsTaken(long... rounds) {
        Plateau plateau = new Plateau();
        int taken = 0;
        while (!plateau.isReached()) {
            plateau.add(MILLISECONDS.toNanos(rounds[Math.min(taken++, rounds.length - 1)]));
        }
        return taken;
    }
}
