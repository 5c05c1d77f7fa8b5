package ballast.internal.admission;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ShedUrlsTest {
    private static final ShedUrls.Route ROUTE = new ShedUrls.Route(null, "/{id}");

    private final AtomicLong now = new AtomicLong();
    private final ShedUrls urls = new ShedUrls(now::get);

    @Test
    void onlyTheSameRequestFindsTheRouteAndOnlyForASecond() {
        urls.add("GET", "/7", null, ROUTE);

        assertThat(urls.find("GET", "/7", null)).isSameAs(ROUTE);
        assertThat(urls.find("GET", "/7?all", null)).isNull();
        assertThat(urls.find("DELETE", "/7", null)).isNull();
        assertThat(urls.find("GET", "/7", "text/csv")).isNull();
        now.set(1_000_000_000);
        assertThat(urls.isEmpty()).isFalse();
        now.incrementAndGet();
        assertThat(urls.isEmpty()).isTrue();
    }

    @Test
    void memoryIsBounded() {
        urls.add("GET", "/" + "x".repeat(600), null, ROUTE);
        assertThat(urls.isEmpty()).isTrue();

        IntStream.range(0, 5000).forEach(n -> urls.add("GET", "/" + n, null, ROUTE));
        assertThat(IntStream.range(0, 5000).filter(n -> urls.find("GET", "/" + n, null) != null))
                .hasSizeBetween(1, 1024);
    }
}
