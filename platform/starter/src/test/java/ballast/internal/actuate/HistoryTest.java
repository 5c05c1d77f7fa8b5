package ballast.internal.actuate;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import ballast.internal.actuate.History.Count;
import org.junit.jupiter.api.Test;

class HistoryTest {

    private final History history = new History();

    @Test
    void aRiseCountsForAMinuteAndIsDatedForGood() {
        assertThat(history.read(0, ofSeconds(0))).isEqualTo(new Count(0, 0, null));
        assertThat(history.read(3, ofSeconds(10))).isEqualTo(new Count(3, 3, 0L));
        assertThat(history.read(5, ofSeconds(40))).isEqualTo(new Count(5, 5, 0L));
        assertThat(history.read(5, ofSeconds(71))).isEqualTo(new Count(5, 2, 31L));
        assertThat(history.read(5, ofSeconds(500))).isEqualTo(new Count(5, 0, 460L));
    }

    @Test
    void forgetsWhatRemovedMetersCounted() {
        history.read(1000, ofSeconds(0));
        assertThat(history.read(0, ofSeconds(5)).lastMinute()).isZero();
    }
}
