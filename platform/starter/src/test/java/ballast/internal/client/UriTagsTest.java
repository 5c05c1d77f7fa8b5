package ballast.internal.client;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UriTagsTest {

    @ParameterizedTest
    @CsvSource({
        "/people/{id},/people/{id}",
        "/v1/people/42/contacts?token=a,/v1/people/{id}/contacts",
        "http://host:80/a#b,/a",
        "http://host,/",
        ",none"
    })
    void aTagHoldsNoIdQueryOrHost(String uri, String tag) {
        assertThat(new UriTags(10).of(uri)).isEqualTo(tag);
    }

    @Test
    void noFloodOfPathsGrowsTheSetOrCrowdsOutARealCall() {
        Random random = new Random(1);
        UriTags tags = new UriTags(10);
        Set<String> seen = new HashSet<>();
        for (int i = 0; i < 5000; i++) {
            seen.add(tags.of("/people/"
                    + random.ints(6, 'a', 'z').mapToObj(Character::toString).collect(joining())));
        }
        assertThat(seen).hasSize(5).contains("other");
        assertThat(tags.of("/people")).isEqualTo("/people");
        for (int i = 0; i < 5000; i++) {
            seen.add(tags.of(
                    "/" + random.ints(6, 'a', 'z').mapToObj(Character::toString).collect(joining())));
        }
        assertThat(seen).hasSize(10);
        assertThat(tags.of("/late/{id}")).isEqualTo("/late/{id}");
    }
}
