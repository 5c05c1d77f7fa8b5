package ballast.internal.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ballast.internal.core.Cause;
import ballast.internal.core.Priority;
import ballast.internal.core.Problem;
import ballast.internal.core.RequestContext;
import ballast.internal.runtime.ManualLoop;
import io.opentelemetry.context.Context;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestClockTest {

    private static final Duration DEADLINE = Duration.ofHours(1);
    private static final Duration UPLOAD = Duration.ofHours(2);
    private static final Duration SILENCE = Duration.ofHours(3);
    private static final Duration FOREVER = Duration.ofDays(365);

    private final ManualLoop loop = new ManualLoop();
    private final RequestContext request = new RequestContext(Context.root(), null, null);
    private RequestClock clock;
    private volatile Problem problem;

    @Test
    void theHandlerHasUntilTheDeadline() {
        start(DEADLINE);

        assertExpiresIn(DEADLINE, Cause.DEADLINE);
        assertThat(problem).hasMessageContaining("3600000 ms");
        assertThat(request.isShortenedByCaller()).isFalse();
    }

    @Test
    void anUploadHasItsOwnLimit() {
        start(DEADLINE);
        clock.startUpload();

        assertThat(request.isUploading()).isTrue();
        assertExpiresIn(UPLOAD, Cause.SLOW_CALLER);
    }

    @Test
    void theDeadlineStartsAgainWhenTheBodyHasArrived() {
        start(DEADLINE);
        clock.startUpload();
        loop.advance(Duration.ofMinutes(10));
        clock.startDeadline();

        assertThat(request.isUploading()).isFalse();
        assertExpiresIn(DEADLINE, Cause.DEADLINE);
    }

    @Test
    void eachPartOfAReplyRestartsTheLimitOnSilence() {
        start(DEADLINE);
        assertThat(clock.replying()).isTrue();
        loop.advance(SILENCE.minusNanos(1));
        assertThat(clock.replying()).isTrue();

        assertExpiresIn(SILENCE, Cause.STREAM_SILENT);
    }

    @Test
    void onceTheReplyHasBegunTheBodyAndTheGraceChangeNothing() {
        start(Duration.ZERO);
        clock.replying();
        clock.startUpload();
        clock.startDeadline();
        clock.endGrace();

        assertExpiresIn(SILENCE, Cause.STREAM_SILENT);
    }

    @Test
    void aReplyWithNoBodyEndsAllLimits() {
        AtomicInteger answers = new AtomicInteger();
        request.onAnswer(answers::incrementAndGet);
        start(DEADLINE);

        assertThat(clock.replied()).isTrue();
        loop.advance(FOREVER);

        assertThat(problem).isNull();
        assertThat(answers).hasValue(1);
    }

    @Test
    void aReplyAfterTheExpiryIsTooLate() {
        start(DEADLINE);
        loop.advance(DEADLINE);
        clock.startDeadline();

        assertThat(clock.replying()).isFalse();
        assertThat(clock.replied()).isFalse();
    }

    @Test
    void theEndOfTheRequestCancelsTheTimer() {
        start(DEADLINE);
        request.end(200);

        assertThat(loop.pendingTimers()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"0, 250", "249, 250", "251, 251"})
    void aShortDeadlineLeavesTimeToCheckTheToken(long asked, long given) {
        start(Duration.ofMillis(asked));

        assertThat(request.isShortenedByCaller()).isTrue();
        assertExpiresIn(Duration.ofMillis(given), Cause.DEADLINE);
    }

    @Test
    void theGraceEndsWithAFailureIfNoTimeIsLeft() {
        start(Duration.ZERO);

        assertThatThrownBy(clock::endGrace).hasFieldOrPropertyWithValue("reason", Cause.DEADLINE);
    }

    @Test
    void afterTheGraceAShortDeadlineAppliesInFull() {
        start(Duration.ofMillis(10));
        clock.startUpload();
        clock.endGrace();
        clock.startDeadline();

        assertExpiresIn(Duration.ofMillis(10), Cause.DEADLINE);
    }

    @Test
    void aReplyThatOvertakesTheTimerKeepsTheResponse() throws InterruptedException {
        start(DEADLINE);

        asTheTimerFires(DEADLINE, () -> assertThat(clock.replying()).isTrue());

        assertExpiresIn(SILENCE, Cause.STREAM_SILENT);
    }

    @Test
    void anEmptyReplyThatOvertakesTheTimerNeverExpires() throws InterruptedException {
        start(DEADLINE);

        asTheTimerFires(DEADLINE, () -> assertThat(clock.replied()).isTrue());
        loop.advance(FOREVER);

        assertThat(problem).isNull();
    }

    @Test
    void aBodyThatOvertakesTheTimerGetsItsWholeDeadline() throws InterruptedException {
        start(DEADLINE);
        clock.startUpload();

        asTheTimerFires(UPLOAD, clock::startDeadline);

        assertExpiresIn(DEADLINE, Cause.DEADLINE);
    }

    @Test
    void anUploadThatOvertakesTheTimerIsNotCalledSlow() throws InterruptedException {
        start(DEADLINE);

        asTheTimerFires(DEADLINE, clock::startUpload);

        assertExpiresIn(UPLOAD, Cause.SLOW_CALLER);
    }

    @Test
    void aRequestThatEndsAsTheTimerFiresDoesNotExpire() throws InterruptedException {
        start(DEADLINE);

        asTheTimerFires(DEADLINE, () -> request.end(0));

        assertThat(problem).isNull();
    }

    private void start(Duration allowed) {
        clock = new RequestClock(
                loop, request, allowed, new RouteLimits(DEADLINE, 0, UPLOAD, Priority.NORMAL, false), SILENCE);
        clock.expiry().subscribe(null, error -> problem = (Problem) error);
        clock.startDeadline();
    }

    /** Runs the action once the loop has found the timer due, and before it gets the clock's lock. */
    private void asTheTimerFires(Duration due, Runnable action) throws InterruptedException {
        Thread loopThread = new Thread(() -> loop.advance(due));
        RequestClock lock = clock;
        synchronized (lock) {
            loopThread.start();
            while (loopThread.getState() != Thread.State.BLOCKED) {
                assertThat(loopThread.isAlive()).as("the timer fired").isTrue();
                Thread.onSpinWait();
            }
            action.run();
        }
        loopThread.join();
    }

    private void assertExpiresIn(Duration time, Cause cause) {
        loop.advance(time.minusNanos(1));
        assertThat(problem).isNull();
        assertThat(clock.isExpired()).isFalse();
        loop.advance(Duration.ofNanos(1));
        assertThat(problem.reason()).isEqualTo(cause);
        assertThat(clock.isExpired()).isTrue();
    }
}
