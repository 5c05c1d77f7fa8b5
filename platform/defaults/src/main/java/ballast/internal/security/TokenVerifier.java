package ballast.internal.security;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.Authentication;
import reactor.core.publisher.Mono;

/** Checks a token, with no cache. */
public interface TokenVerifier {

    record Verified(Authentication caller, @Nullable Instant expiresAt) {}

    /** Fails with {@link TokenRefusedException} for a bad token. Other errors mean that it could not be checked. */
    Mono<Verified> verify(String token);
}
