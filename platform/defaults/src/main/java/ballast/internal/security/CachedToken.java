package ballast.internal.security;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.Authentication;

/**
 * One accepted check of a token.
 *
 * @param last whether the token itself expires at {@code until}, so that no refresh could extend it
 */
record CachedToken(String token, Authentication caller, Instant checkedAt, Instant until, boolean last, Usage usage) {

    /** Usage data that survives a refresh. Requests only set a flag, and only when it is clear, to avoid contention. */
    static final class Usage {
        volatile boolean hit;

        // Only {@link TokenRefresher} uses these two fields.
        volatile @Nullable Instant lastHit;
        volatile Instant lastAttempt = Instant.MIN;
    }

    @Override
    public String toString() {
        return "CachedToken[hidden]";
    }
}
