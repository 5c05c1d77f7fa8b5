package ballast.internal.server;

import ballast.internal.core.Problem;
import ballast.internal.observation.LogThrottle;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.http.ProblemDetail;
import org.springframework.http.converter.json.ProblemDetailJacksonMixin;
import org.springframework.web.ErrorResponse;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/** The members of a thrown {@link ProblemDetail}, as the application's own mapper writes them. */
final class ProblemMembers {

    private static final Logger log = LoggerFactory.getLogger(ProblemMembers.class);

    private static final TypeReference<Map<String, Object>> MEMBERS = new TypeReference<>() {};

    private final JsonMapper mapper;
    private final LogThrottle throttle = new LogThrottle(System::nanoTime);

    ProblemMembers(ObjectProvider<JsonMapper> mappers) {
        // An application's own mapper may lack the mix-in, which lifts the properties to the top level.
        mapper = mappers.getIfUnique(JsonMapper::shared)
                .rebuild()
                .addMixIn(ProblemDetail.class, ProblemDetailJacksonMixin.class)
                .build();
    }

    Map<String, Object> of(Throwable error, Problem answer) {
        if (!(error instanceof ErrorResponse thrown) || thrown.getStatusCode().value() != answer.status()) {
            return Map.of();
        }
        try {
            return mapper.convertValue(thrown.getBody(), MEMBERS);
        } catch (RuntimeException e) {
            if (throttle.tryAcquire()) {
                log.error(
                        "The ProblemDetail of a {} cannot be written as JSON",
                        error.getClass().getName(),
                        e);
            }
            return Map.of();
        }
    }
}
