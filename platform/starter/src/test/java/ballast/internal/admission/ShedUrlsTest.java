package ballast.internal.admission;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ShedUrlsTest {
    private static final ShedUrls.Route ROUTE = new ShedUrls.Route(null, "/{id}");

    private final AtomicLong now = new AtomicLong();
    private final ShedUrls urls = new ShedUrls(now::get);

    @Test
    void onlyTheSameRequestFindsTheRouteAndOnlyForASecond() {
        urls.add("GET", "/7", headers(), ROUTE);

        assertThat(urls.find("GET", "/7", headers())).isSameAs(ROUTE);
        assertThat(urls.find("GET", "/7?all", headers())).isNull();
        assertThat(urls.find("DELETE", "/7", headers())).isNull();
        assertThat(urls.find("GET", "/7", headers("Accept: text/csv"))).isNull();
        now.set(1_000_000_000);
        assertThat(urls.isEmpty()).isFalse();
        now.incrementAndGet();
        assertThat(urls.isEmpty()).isTrue();
    }

    @Test
    void aHeaderMustMatchUnlessTheRoutesOwnRequestsDifferInIt() {
        urls.add("GET", "/7", headers("Version: 1", "Trace: a"), ROUTE);
        assertThat(urls.find("GET", "/7", headers("Version: 1", "Trace: c"))).isNull();
        urls.add("GET", "/7", headers("Version: 1", "Trace: b"), ROUTE);
        assertThat(urls.find("GET", "/7", headers("Version: 1", "Trace: c"))).isSameAs(ROUTE);

        assertThat(urls.find("GET", "/7", headers("Version: 2", "Trace: c"))).isNull();
        assertThat(urls.find("GET", "/7", headers("Trace: c"))).isNull();
        assertThat(urls.find("GET", "/7", headers("Version: 1", "Trace: c", "Tenant: x")))
                .isNull();
    }

    @Test
    void twoRoutesThatRefuseOneUrlAreNotConfused() {
        ShedUrls.Route other = new ShedUrls.Route(null, "/other");
        urls.add("GET", "/7", headers("Version: 1"), ROUTE);
        urls.add("GET", "/7", headers("Version: 2"), other);
        assertThat(urls.find("GET", "/7", headers("Version: 2"))).isSameAs(other);
        assertThat(urls.find("GET", "/7", headers("Version: 1"))).isNull();
    }

    private static HttpHeaders headers(String... lines) {
        HttpHeaders headers = new DefaultHttpHeaders();
        for (String line : lines) {
            String[] parts = line.split(": ", 2);
            headers.add(parts[0], parts[1]);
        }
        return headers;
    }

    @Test
    void memoryIsBounded() {
        urls.add("GET", "/" + "x".repeat(1100), headers(), ROUTE);
        assertThat(urls.isEmpty()).isTrue();

        IntStream.range(0, 5000).forEach(n -> urls.add("GET", "/" + n, headers(), ROUTE));
        assertThat(IntStream.range(0, 5000).filter(n -> urls.find("GET", "/" + n, headers()) != null))
                .hasSizeBetween(1, 1024);
    }
}
