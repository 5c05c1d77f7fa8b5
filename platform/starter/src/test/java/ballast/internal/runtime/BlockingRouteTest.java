package ballast.internal.runtime;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import ballast.internal.core.RequestContext;
import ballast.internal.runtime.BlockingDetector.Evidence;
import io.opentelemetry.context.Context;
import org.junit.jupiter.api.Test;

class BlockingRouteTest {
    private final BlockingRoute route = new BlockingRoute("GET /", new ThreadSizes(1, 4, 4, 1, 1));

    @Test
    void threeSuspectRequestsWithinAMinuteMoveIt() {
        suspect(request(), Evidence.SOME, 0);
        RequestContext second = request();
        suspect(second, Evidence.SOME, 30);
        suspect(second, Evidence.SOME, 31);
        suspect(request(), Evidence.SOME, 61);
        assertThat(route.isMoved()).isFalse();

        suspect(request(), Evidence.SOME, 62);
        assertThat(route.isMoved()).isTrue();
    }

    @Test
    void conclusiveEvidenceMovesItAtOnce() {
        suspect(request(), Evidence.CONCLUSIVE, 0);

        assertThat(route.isMoved()).isTrue();
    }

    private void suspect(RequestContext request, Evidence evidence, int second) {
        route.suspect(request, evidence, new StackTraceElement[0], SECONDS.toNanos(second));
    }

    private static RequestContext request() {
        return new RequestContext(Context.root(), null, null);
    }
}
