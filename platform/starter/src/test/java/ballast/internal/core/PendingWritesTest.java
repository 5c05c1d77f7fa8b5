package ballast.internal.core;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PendingWritesTest {

    private final PendingWrites writes = new PendingWrites();

    @Test
    void aChangeIsPendingUntilItsLastCallHasEnded() {
        writes.callStarted();
        writes.callStarted();
        writes.callEnded(false, false);
        assertThat(writes.mayStillBeApplied(false)).isTrue();

        writes.callEnded(false, false);
        assertThat(writes.mayStillBeApplied(false)).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "true,  true,  false, true",
        "false, true,  false, true",
        "true,  false, true,  false",
        "false, false, true,  true"
    })
    void doubtRemainsUnlessACallThatFailedForGoodExplainsIt(
            boolean failed, boolean upstreamMayGoOn, boolean inDoubt, boolean pending) {
        writes.callStarted();
        writes.callEnded(failed, upstreamMayGoOn);

        assertThat(writes.mayStillBeApplied(inDoubt)).isEqualTo(pending);
    }
}
