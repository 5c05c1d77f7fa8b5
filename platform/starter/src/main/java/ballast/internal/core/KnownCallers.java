package ballast.internal.core;

import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/** Names a caller before authentication, where that costs no call. */
public interface KnownCallers {
    /** Null unless the request's token has been checked and is still cached. */
    @Nullable
    String callerOf(HttpHeaders headers);
}
