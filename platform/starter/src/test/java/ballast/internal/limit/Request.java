package ballast.internal.limit;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.function.Consumer;

/** One simulated request, and what came of it. */
final class Request {
    enum Fate {
        PENDING,
        SERVED,
        REFUSED,
        /** The caller gave up first. */
        LOST
    }

    final SimulatedTime time;
    final double sentAt;
    final Callers from;
    Fate fate = Fate.PENDING;
    double endedAt;
    Runnable onHangUp = () -> {};
    private final Consumer<Request> onEnd;

    Request(SimulatedTime time, Callers from, Consumer<Request> onEnd) {
        this.time = time;
        this.from = from;
        this.onEnd = onEnd;
        sentAt = time.now();
        time.after(from.patience(), () -> {
            if (end(Fate.LOST)) {
                onHangUp.run();
            }
        });
    }

    /** False if it had already ended. */
    @CanIgnoreReturnValue
    boolean end(Fate result) {
        if (fate != Fate.PENDING) {
            return false;
        }
        fate = result;
        endedAt = time.now();
        onEnd.accept(this);
        return true;
    }

    double latency() {
        return endedAt - sentAt;
    }
}
