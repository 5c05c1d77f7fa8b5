package ballast.internal.server;

import ballast.internal.core.BodyMemory;
import ballast.internal.core.Cause;
import ballast.internal.core.Problem;
import ballast.internal.core.RequestContext;
import ballast.internal.settings.HttpSettings;
import java.time.Duration;
import java.util.regex.Pattern;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Applies the deadline to the rest of the request, and the size and time limits to its body and reply. */
final class Deadline implements WebFilter {

    // Up to 18 digits fit in a long.
    private static final Pattern MILLISECONDS_VALUE = Pattern.compile("\\d{1,18}");
    private static final String SHORTENED_CLOCK = RequestClock.class.getName();

    private final HttpSettings settings;
    private final Streams streams;
    private final BodyMemory memory;

    private final ServerCodecConfigurer codecs;

    Deadline(HttpSettings settings, Streams streams, BodyMemory memory, ServerCodecConfigurer codecs) {
        this.codecs = codecs;
        this.settings = settings;
        this.streams = streams;
        this.memory = memory;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        ServerHttpRequest http = exchange.getRequest();
        RouteLimits limits = RouteLimits.of(exchange);
        Duration allowed = allowed(http, limits.deadline());
        RequestContext request = RequestContext.of(exchange);
        CallerConnection connection = CallerConnection.of(exchange);

        RequestClock clock = new RequestClock(connection.loop(), request, allowed, limits, settings.streamSilence());
        GuardedReply reply = new GuardedReply(exchange, connection, request, clock, streams, memory);
        ServerWebExchange guarded = exchange.mutate()
                .request(GuardedRequest.of(http, limits.maxBody(), request, clock, memory))
                .response(reply)
                .build();
        if (GuardedForms.areNeededFor(http)) {
            guarded = new GuardedForms(guarded, codecs);
        }
        clock.startDeadline();
        if (request.isShortenedByCaller()) {
            exchange.getAttributes().put(SHORTENED_CLOCK, clock);
        }
        return Mono.firstWithSignal(chain.filter(guarded), clock.expiry().doOnError(late -> reply.abandon()));
    }

    /** From here on a deadline that the caller shortened applies in full. Throws if it has passed. */
    static void accessGranted(ServerWebExchange exchange) {
        if (exchange.getAttributes().get(SHORTENED_CLOCK) instanceof RequestClock clock) {
            clock.endGrace();
        }
    }

    private static Duration allowed(ServerHttpRequest http, Duration deadline) {
        String asked = http.getHeaders().getFirst(RequestContext.TIMEOUT_HEADER);
        if (asked == null) {
            return deadline;
        }
        if (!MILLISECONDS_VALUE.matcher(asked).matches()) {
            throw new Problem(
                    Cause.BAD_REQUEST, RequestContext.TIMEOUT_HEADER + " must be a whole number of milliseconds.");
        }
        long millis = Long.parseLong(asked);
        return millis < deadline.toMillis() ? Duration.ofMillis(millis) : deadline;
    }
}
