package ballast.internal.observation;

import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.boot.micrometer.observation.autoconfigure.ObservationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.http.server.reactive.observation.DefaultServerRequestObservationConvention;
import org.springframework.http.server.reactive.observation.ServerRequestObservationConvention;
import org.springframework.web.reactive.function.client.ClientRequestObservationConvention;
import org.springframework.web.reactive.function.client.DefaultClientRequestObservationConvention;

/** Finds a bean or a setting of the application's that would miss the observations of HTTP exchanges. */
final class ObservationUse {

    // The registry has no public getters, and an application may add to it directly.
    private static final List<String> REGISTRY_FIELDS =
            List.of("observationHandlers", "observationFilters", "observationPredicates", "observationConventions");
    // What every Boot application has.
    private static final List<String> STOCK_CLASSES = List.of(
            "org.springframework.boot.micrometer.",
            "io.micrometer.tracing.handler.",
            DefaultMeterObservationHandler.class.getName(),
            DefaultServerRequestObservationConvention.class.getName(),
            DefaultClientRequestObservationConvention.class.getName(),
            ObservedExchange.Timing.class.getName());
    private static final String ANNOTATIONS = "management.observations.annotations.enabled";

    private ObservationUse() {}

    static Optional<String> find(
            ApplicationContext application,
            ObservationRegistry registry,
            ObservationProperties settings,
            ServerRequestObservationConvention server,
            ClientRequestObservationConvention client) {
        // Boot wraps some handlers, so the beans are looked at too.
        Stream<?> handlers = application.getBeanProvider(ObservationHandler.class).stream();
        boolean renamed = !HttpTimers.SERVER.equals(server.getName()) || !HttpTimers.CLIENT.equals(client.getName());
        return Stream.of(Stream.of(server, client), handlers, partsOf(registry))
                .flatMap(parts -> parts.map(part -> part.getClass().getName()))
                .filter(name -> STOCK_CLASSES.stream().noneMatch(name::startsWith))
                .findFirst()
                .or(() -> Optional.of("management.observations.http").filter(_ -> renamed))
                .or(() -> setting(settings, application.getEnvironment()));
    }

    private static Stream<?> partsOf(ObservationRegistry registry) {
        DirectFieldAccessor config = new DirectFieldAccessor(registry.observationConfig());
        return REGISTRY_FIELDS.stream()
                .<Object>flatMap(field ->
                        config.isReadableProperty(field) && config.getPropertyValue(field) instanceof Collection<?> all
                                ? all.stream()
                                // A registry that cannot be read counts as customised.
                                : Stream.of(registry))
                .flatMap(part -> part instanceof ObservationHandler.CompositeObservationHandler group
                        ? group.getHandlers().stream()
                        : Stream.of(part));
    }

    private static Optional<String> setting(ObservationProperties settings, Environment environment) {
        if (!settings.getKeyValues().isEmpty()) {
            return Optional.of("management.observations.key-values");
        }
        if (settings.getEnable().keySet().stream().anyMatch(name -> name.equals("all") || name.startsWith("http"))) {
            return Optional.of("management.observations.enable");
        }
        // It makes the request's observation the current one.
        if ("auto".equalsIgnoreCase(environment.getProperty("spring.reactor.context-propagation"))) {
            return Optional.of("spring.reactor.context-propagation");
        }
        return Optional.of(ANNOTATIONS).filter(name -> environment.getProperty(name, Boolean.class, false));
    }
}
