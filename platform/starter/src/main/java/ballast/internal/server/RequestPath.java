package ballast.internal.server;

import ballast.internal.admission.Admission;
import ballast.internal.admission.FailureDelay;
import ballast.internal.core.BodyMemory;
import ballast.internal.core.ProblemReporter;
import ballast.internal.observation.HttpTelemetry;
import ballast.internal.runtime.RequestLoops;
import ballast.internal.settings.HttpSettings;
import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;
import tools.jackson.databind.json.JsonMapper;

/**
 * The one path that a request takes. Before it come the connection's limits, in {@link ConnectionGuard}. After it come
 * Spring Security, {@link BeforeHandler}, the handler, and then the cache or an upstream.
 */
@Order(Ordered.HIGHEST_PRECEDENCE)
public final class RequestPath implements WebFilter {

    /** An exchange attribute for the warm-up, whose problems are neither counted nor logged. */
    public static final String UNREPORTED = RequestPath.class.getName() + ".unreported";

    /** Steps that change how requests are routed, which the starter alone leaves as it is. */
    public record Routing(WebFilter beforeAdmission, WebFilter last) {}

    private final List<WebFilter> steps = new ArrayList<>();

    /** The steps are not beans, or Spring would run each of them a second time. */
    public RequestPath(
            HttpSettings http,
            HttpTelemetry telemetry,
            RequestLoops loops,
            ProblemReporter reporter,
            FailureDelay delay,
            ErrorCors cors,
            OwnErrorHandlers ownHandlers,
            Admission admission,
            Streams streams,
            BodyMemory memory,
            ServerCodecConfigurer codecs,
            ObjectProvider<JsonMapper> json,
            ObjectProvider<Routing> routing) {
        steps.add(new Telemetry(telemetry, loops, http));
        steps.add(new ProblemReplies(reporter, delay, cors, ownHandlers, new ProblemMembers(json)));
        routing.ifAvailable(rules -> steps.add(rules.beforeAdmission()));
        steps.add(new AdmissionStep(http, admission));
        steps.add(new Deadline(http, streams, memory, codecs));
        routing.ifAvailable(rules -> steps.add(rules.last()));
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain rest) {
        return from(0, exchange, rest);
    }

    private Mono<Void> from(int step, ServerWebExchange exchange, WebFilterChain rest) {
        return step == steps.size()
                ? rest.filter(exchange)
                : steps.get(step).filter(exchange, next -> from(step + 1, next, rest));
    }
}
