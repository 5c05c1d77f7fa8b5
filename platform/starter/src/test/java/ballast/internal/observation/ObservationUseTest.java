package ballast.internal.observation;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.observation.ObservationFilter;
import io.micrometer.observation.ObservationPredicate;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.ObservationTextPublisher;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.boot.micrometer.metrics.autoconfigure.export.simple.SimpleMetricsExportAutoConfiguration;
import org.springframework.boot.micrometer.observation.autoconfigure.ObservationAutoConfiguration;
import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.boot.webflux.autoconfigure.WebFluxObservationAutoConfiguration;
import org.springframework.web.reactive.function.client.DefaultClientRequestObservationConvention;

/** Each way to customise observations turns them on by itself, and nothing else does. */
class ObservationUseTest {

    private final ReactiveWebApplicationContextRunner runner = new ReactiveWebApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    ObservationAutoConfiguration.class,
                    MetricsAutoConfiguration.class,
                    SimpleMetricsExportAutoConfiguration.class,
                    WebFluxObservationAutoConfiguration.class))
            .withBean(HttpObservations.class);

    @ParameterizedTest
    @CsvSource({
        "management.observations.enable.spring.security=false, false",
        "spring.reactor.context-propagation=limited, false",
        "spring.reactor.context-propagation=auto, true",
        "management.observations.enable.http.client=false, true",
        "management.observations.enable.all=false, true",
        "management.observations.key-values.region=north, true",
        "management.observations.annotations.enabled=true, true",
        "management.observations.conventions=open-telemetry, true",
        "management.observations.http.server.requests.name=served, true",
        "management.observations.http.client.requests.name=called, true"
    })
    void settings(String setting, boolean used) {
        assertUse(runner.withPropertyValues(setting), used);
    }

    @Test
    void beans() {
        assertUse(runner.withBean(ObservationFilter.class, () -> context -> context), true);
        assertUse(runner.withBean(ObservationPredicate.class, () -> (_, _) -> true), true);
        assertUse(runner.withBean(ObservationTextPublisher.class, ObservationTextPublisher::new), true);
        assertUse(
                runner.withBean(
                        DefaultClientRequestObservationConvention.class,
                        () -> new DefaultClientRequestObservationConvention() {}),
                true);
    }

    @Test
    void aHandlerThatWasAddedToTheRegistryDirectly() {
        ObservationRegistry own = ObservationRegistry.create();
        own.observationConfig().observationHandler(new ObservationTextPublisher());

        assertUse(runner.withBean(ObservationRegistry.class, () -> own), true);
    }

    private static void assertUse(ReactiveWebApplicationContextRunner application, boolean used) {
        application.run(context ->
                assertThat(context.getBean(HttpObservations.class).inUse()).isEqualTo(used));
    }
}
