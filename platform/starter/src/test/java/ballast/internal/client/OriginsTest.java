package ballast.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import ballast.autoconfigure.BallastSettingsAutoConfiguration;
import ballast.internal.runtime.DescriptorBudget;
import ballast.internal.settings.Required;
import ballast.internal.settings.Settings;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.net.URI;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class OriginsTest {
    private final SimpleMeterRegistry registry = new SimpleMeterRegistry();

    private final ApplicationContextRunner context = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(BallastSettingsAutoConfiguration.class))
            .withPropertyValues(
                    "ballast.upstreams.shop.url=HTTPS://Shop.example:443/",
                    "ballast.upstreams.reports.url=https://shop.example/reports",
                    "ballast.upstreams.slow.url=https://shop.example/",
                    "ballast.upstreams.odd.url=http://a_b:81/x");

    @ParameterizedTest
    @CsvSource({
        "https://shop.example/items, shop",
        "https://user:secret@SHOP.example:443, shop",
        "https://shop.example/reports/7, reports",
        "https://shop.example/reportsX, shop",
        "http://a_b:81/x, odd",
        "http://a_b:81/y, a_b:81",
        "http://shop.example/items, shop.example",
        "https://shop.example:8443/items, shop.example:8443",
        "https://shop.example@other.example/items, other.example",
        "https://shop.example.other.example/items, shop.example.other.example"
    })
    void aUrlBelongsToTheEntryWithItsOriginAndLongestPath(URI url, String name) {
        withOrigins(origins -> assertThat(origins.of(url, null).name()).isEqualTo(name));
    }

    @Test
    void aUrlThatAFilterRewroteKeepsItsEntry() {
        withOrigins(origins -> assertThat(
                        origins.of(URI.create("http://10.0.0.7/items"), URI.create("https://shop.example/items"))
                                .name())
                .isEqualTo("shop"));
    }

    @Test
    void manyHostsKeepTheirOwnBreakersAndAddNoMoreSeries() {
        withOrigins(origins -> {
            IntFunction<Origin> host = n -> origins.of(URI.create("https://host" + n + ".example"), null);
            assertThat(IntStream.range(0, Origins.MAX_MEASURED).mapToObj(host)).doesNotHaveDuplicates();
            int series = registry.getMeters().size();
            Origin first = host.apply(-1);
            assertThat(host.apply(-1)).isSameAs(first);
            assertThat(host.apply(-2).policy()).isNotSameAs(first.policy());

            assertThat(IntStream.range(0, 2 * Origins.MAX_OTHERS).mapToObj(host))
                    .doesNotHaveDuplicates();

            assertThat(host.apply(-1)).isNotSameAs(first);
            assertThat(first.tag()).isEqualTo("other");
            assertThat(registry.getMeters()).hasSize(series);
        });
    }

    private void withOrigins(Consumer<Origins> test) {
        context.run(beans -> {
            Settings settings = beans.getBean(Settings.class);
            DescriptorBudget descriptors = DescriptorBudget.ofThisProcess(settings, 1);
            test.accept(new Origins(settings, beans.getBean(Required.class), descriptors, registry));
        });
    }
}
