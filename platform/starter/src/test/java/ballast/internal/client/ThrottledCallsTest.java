package ballast.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import ballast.internal.core.RequestContext;
import io.opentelemetry.context.Context;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ThrottledCallsTest {

    private static final Duration DAY = Duration.ofDays(1);

    private final ThrottledCalls throttled = new ThrottledCalls();
    private final RequestContext request = newRequest();

    @Test
    void onlyTheSameCallOfTheSameRequestWaits() {
        throttled.add(request, call(1), DAY);

        assertThat(throttled.waitLeft(request, () -> call(1))).isBetween(DAY.minusHours(1), DAY);
        assertThat(throttled.waitLeft(request, () -> call(2))).isNull();
        assertThat(throttled.waitLeft(newRequest(), () -> call(1))).isNull();
        assertThat(throttled.waitLeft(null, () -> call(1))).isNull();
    }

    @Test
    void theLatestWaitCountsAndEndsInTime() {
        throttled.add(request, call(1), DAY);
        throttled.add(request, call(1), Duration.ZERO);

        assertThat(throttled.waitLeft(request, () -> call(1))).isNull();
    }

    @Test
    void nothingIsKeptOnceTheRequestHasEnded() {
        throttled.add(request, call(1), DAY);
        request.end(200);
        throttled.add(request, call(2), DAY);

        assertThat(throttled.waitLeft(request, () -> call(1))).isNull();
        assertThat(throttled.waitLeft(request, () -> call(2))).isNull();
    }

    @Test
    void itHoldsAtMostTenThousandCalls() {
        IntStream.rangeClosed(1, 10_001).forEach(n -> throttled.add(request, call(n), DAY));

        assertThat(throttled.waitLeft(request, () -> call(10_000))).isPositive();
        assertThat(throttled.waitLeft(request, () -> call(10_001))).isNull();
    }

    private static Suspects.Call call(int record) {
        return new Suspects.Call("GET /items", record, "caller");
    }

    private static RequestContext newRequest() {
        return new RequestContext(Context.root(), null, null);
    }
}
