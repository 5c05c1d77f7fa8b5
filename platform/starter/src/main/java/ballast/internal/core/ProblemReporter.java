package ballast.internal.core;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import tools.jackson.databind.json.JsonMapper;

/** Counts and logs a problem, and makes its reply body. */
public final class ProblemReporter {

    private static final Logger log = LoggerFactory.getLogger(ProblemReporter.class);

    private final Map<Cause, Counter> counters = new EnumMap<>(Cause.class);

    public ProblemReporter(MeterRegistry registry) {
        for (Cause cause : Cause.values()) {
            counters.put(cause, registry.counter("ballast.problems", "cause", cause.code()));
        }
    }

    /** @param request the method and path, without the query, which may hold secrets */
    public void report(Problem problem, String request) {
        requireNonNull(counters.get(problem.reason())).increment();
        if (problem.reason() == Cause.INTERNAL) {
            log.error("{} failed with {}", request, problem.status(), problem.getCause());
            return;
        }
        // Refusals must stay cheap, and callers must not be able to fill the log.
        boolean routine = problem.status() < 500 || problem.status() == 503;
        Throwable origin = problem.getCause();
        log.atLevel(routine ? org.slf4j.event.Level.DEBUG : org.slf4j.event.Level.WARN)
                .addKeyValue("cause", problem.reason().code())
                .addKeyValue(
                        "origin",
                        () -> origin == null
                                ? ""
                                : NestedExceptionUtils.getMostSpecificCause(origin)
                                        .toString())
                .log("{} failed with {}: {}", request, problem.status(), problem.detail());
    }

    public byte[] body(Problem problem, String traceId) {
        return body(problem, traceId, Map.of());
    }

    /** @param own the members that the application gave the problem. All but the status and the detail win. */
    public byte[] body(Problem problem, String traceId, Map<String, ?> own) {
        Map<String, Object> body = new LinkedHashMap<>();
        body.put("type", "about:blank");
        body.put("title", problem.title());
        body.put("status", problem.status());
        body.put("detail", problem.detail());
        body.put("cause", problem.reason().code());
        body.put("traceId", traceId);
        own.forEach((name, value) -> {
            if (!name.equals("status") && !name.equals("detail")) {
                body.put(name, value);
            }
        });
        return JsonMapper.shared().writeValueAsBytes(body);
    }
}
