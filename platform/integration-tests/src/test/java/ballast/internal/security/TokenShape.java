package ballast.internal.security;

import ballast.testing.FixtureService;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.json.JsonMapper;

/** One row of tokens.yml. */
record TokenShape(String via, String header, Map<String, Object> claims, String caller, String refused) {

    static Stream<Named<TokenShape>> checkedBy(String via) throws IOException {
        try (InputStream file = TokenShape.class.getResourceAsStream("tokens.yml")) {
            return new Yaml()
                    .<Map<String, Object>>load(file).entrySet().stream()
                            .map(row -> Named.of(
                                    row.getKey(), JsonMapper.shared().convertValue(row.getValue(), TokenShape.class)))
                            .filter(row -> row.getPayload().via() == null
                                    || row.getPayload().via().equals(via));
        }
    }

    void assertAnswer(FixtureService service, String token) {
        if (caller != null) {
            WhoAmI.assertAccepted(service, token, caller);
        } else {
            WhoAmI.assertRefused(service, token, refused);
        }
    }
}
