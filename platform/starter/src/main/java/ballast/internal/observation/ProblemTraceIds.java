package ballast.internal.observation;

import ballast.internal.core.RequestContext;
import io.opentelemetry.api.trace.Span;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpRequest;
import org.springframework.http.ProblemDetail;
import org.springframework.web.ErrorResponse;
import org.springframework.web.reactive.config.WebFluxConfigurer;

/** Adds {@code traceId} to a problem that a controller or an {@code @ExceptionHandler} returns, unless it has one. */
public final class ProblemTraceIds implements WebFluxConfigurer, ErrorResponse.Interceptor {

    private static final String NAME = "traceId";

    @Override
    public void addErrorResponseInterceptors(List<ErrorResponse.Interceptor> interceptors) {
        interceptors.add(this);
    }

    @Override
    public void handleError(ProblemDetail detail, @Nullable ErrorResponse response, HttpRequest http) {
        Map<String, Object> own = detail.getProperties();
        boolean hasOwnId = own != null && own.containsKey(NAME) && !(own instanceof Stamped);
        if (!hasOwnId && http.getAttributes().get(RequestContext.class.getName()) instanceof RequestContext request) {
            // A copy, since the application's map may be immutable, or be read by another request.
            Stamped properties = new Stamped();
            if (own != null) {
                properties.putAll(own);
            }
            properties.put(
                    NAME, Span.fromContext(request.trace()).getSpanContext().getTraceId());
            detail.setProperties(properties);
        }
    }

    /** Spring calls the other one. */
    @Override
    public void handleError(ProblemDetail detail, @Nullable ErrorResponse response) {}

    /** Marks an id from here, so that a problem which is kept in a constant does not keep its first id. */
    private static final class Stamped extends LinkedHashMap<String, Object> {}
}
