package ballast;

import java.net.URI;
import java.util.function.Function;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.web.reactive.function.client.WebClientRequestException;
import reactor.core.publisher.Mono;

/**
 * A call to another service failed. If no reply came, this is what {@code WebClient} signals. If one came, Spring
 * signals its usual {@code WebClientResponseException}, with this as the cause. {@link #fallback} handles both. A 404,
 * 409 or 422 is an answer, and not a failure.
 */
public final class UpstreamException extends WebClientRequestException {

    private final String upstream;
    private final String reason;
    private final boolean mayHaveBeenApplied;

    public UpstreamException(
            String upstream,
            String reason,
            boolean mayHaveBeenApplied,
            HttpMethod method,
            URI uri,
            HttpHeaders headers,
            Throwable cause) {
        super(cause, method, uri, headers);
        this.upstream = upstream;
        this.reason = reason;
        this.mayHaveBeenApplied = mayHaveBeenApplied;
    }

    /** For {@code onErrorResume}: handles every failure of an upstream, and passes other errors on. */
    public static <T> Function<Throwable, Mono<T>> fallback(Function<UpstreamException, Mono<T>> handler) {
        return error -> error instanceof UpstreamException failure
                ? handler.apply(failure)
                : error.getCause() instanceof UpstreamException cause ? handler.apply(cause) : Mono.error(error);
    }

    /** Its name under {@code ballast.upstreams}, or else its host, with the port if that is not the usual one. */
    public String upstream() {
        return upstream;
    }

    /** The cause as replies and metrics name it, such as {@code upstream-timeout} or {@code breaker-open}. */
    public String reason() {
        return reason;
    }

    /** False for a read, and for a write that was never sent or was turned down. Otherwise only the upstream knows. */
    public boolean mayHaveBeenApplied() {
        return mayHaveBeenApplied;
    }
}
