package ballast.internal.limit;

import ballast.internal.core.Pressure;
import ballast.internal.core.Priority;

/** A request in a limiter's queue. It is refused at most once, and never after it has been admitted. */
public interface Waiter {
    Priority priority();

    /** Called only if the request has to wait. The value must not change while it waits. */
    String caller();

    /** How long its caller had waited, in nanoseconds, before it came to this queue. */
    default long earlierWait() {
        return 0;
    }

    default Pressure earlierPressure() {
        return Pressure.NONE;
    }

    void refuse();
}
