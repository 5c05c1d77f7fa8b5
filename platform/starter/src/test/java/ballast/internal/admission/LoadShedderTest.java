package ballast.internal.admission;

import static org.assertj.core.api.Assertions.assertThat;

import ballast.internal.core.Cause;
import ballast.internal.core.Priority;
import ballast.internal.core.Problem;
import ballast.internal.core.RequestContext;
import ballast.internal.runtime.RequestLoops;
import ballast.internal.settings.Settings;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.opentelemetry.context.Context;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.resources.LoopResources;

class LoadShedderTest {
    @Test
    void aRefusalIsNoErrorThatAnExceptionHandlerCouldCatch() {
        Settings settings = new Binder(new MapConfigurationPropertySource(Map.of("ballast.http.max-in-flight", 1)))
                .bindOrCreate("ballast", Settings.class);
        LoopResources loops = LoopResources.create("test", 1, true);
        LoadShedder shedder = new LoadShedder.Factory(
                        settings, new RequestLoops(loops), new Refusals(new SimpleMeterRegistry()))
                .create(Priority.NORMAL, "Full.");

        Problem first = Flux.range(0, 1000)
                .map(_ -> new RequestContext(Context.root(), null, null))
                .flatMap(
                        request -> shedder.handle(request, Mono::never, () -> {})
                                .then(Mono.fromSupplier(request::problem)),
                        1000)
                .blockFirst();
        loops.dispose();

        assertThat(first.reason()).isEqualTo(Cause.OVERLOADED);
    }
}
