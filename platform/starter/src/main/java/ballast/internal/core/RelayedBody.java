package ballast.internal.core;

import reactor.util.context.Context;
import reactor.util.context.ContextView;

/** Tells a request's body, through its subscriber's context, that it is being sent on to an upstream and not kept. */
public final class RelayedBody {

    private RelayedBody() {}

    public static Context mark(Context context) {
        return context.put(RelayedBody.class, true);
    }

    public static boolean isMarkedIn(ContextView context) {
        return context.hasKey(RelayedBody.class);
    }
}
