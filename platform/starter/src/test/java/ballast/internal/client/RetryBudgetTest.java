package ballast.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetryBudgetTest {

    private final RetryBudget budget = new RetryBudget(0.25);

    @Test
    void aQuietServiceMayRetryTwentyTimes() {
        assertThat(withdrawAll()).isEqualTo(20);
    }

    @ParameterizedTest
    @CsvSource({"3, 0", "4, 1", "11, 2", "1000, 20"})
    void callsEarnTheirShareOfRetriesUpToTwenty(int calls, int retries) {
        withdrawAll();

        IntStream.range(0, calls).forEach(_ -> budget.deposit());

        assertThat(withdrawAll()).isEqualTo(retries);
    }

    private long withdrawAll() {
        return IntStream.range(0, 100).filter(_ -> budget.tryWithdraw()).count();
    }
}
