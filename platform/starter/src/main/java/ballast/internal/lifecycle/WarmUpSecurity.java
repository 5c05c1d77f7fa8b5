package ballast.internal.lifecycle;

import org.springframework.web.server.WebFilter;
import reactor.core.Disposable;

/** Lets the warm-up through authentication. With no such bean, the warm-up goes round Spring Security. */
public interface WarmUpSecurity {
    /** Accepts this token, with no authorities, until the result is disposed. */
    Disposable lend(String token);

    boolean isSecurityFilter(WebFilter filter);
}
