package ballast.internal.logging;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.json.JsonWriter;
import tools.jackson.databind.json.JsonMapper;

class CredentialMaskTest {

    private record Login(String user, String password) {}

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {"password":"x"}                                  | {"password":"***"}
            {"Client_Secret" : "a \\" b", "n":1}              | {"Client_Secret" : "***", "n":1}
            {"pin_token":1234,"n":1}                          | {"pin_token":***,"n":1}
            {"credentials":{"a":["}"],"b":2},"n":1}           | {"credentials":{***},"n":1}
            {'apiKey': 'a b', 'n': 1}                         | {'apiKey': '***', 'n': 1}
            {"password":"cut off                              | {"password":"***
            Login[user=a, password=b c, d) e, age=3] failed   | Login[user=a, password=***, age=3] failed
            Login(secret=b c) failed                          | Login(secret=***) failed
            Login{password='b c', age=3}                      | Login{password='***', age=3}
            [Cookie:"a=b; c=d", Accept:"*/*"]                 | [Cookie:"***", Accept:"*/*"]
            [X-Api-Key:"a", "b", Accept:"*/*"]                | [X-Api-Key:"***", Accept:"*/*"]
            {Authorization=[Digest a], Accept=[*/*]}          | {Authorization=[***], Accept=[*/*]}
            Set-Cookie: id=a; Path=/                          | Set-Cookie: ***
            Authorization: Token abc                          | Authorization: ***
            sent X-API-Key: abc to them                       | sent X-API-Key: *** to them
            GET /a?api_key=abc&b=1 failed                     | GET /a?api_key=***&b=1 failed
            password=two words user=ada                       | password=*** user=ada
            db.password = p&s;s                               | db.password = ***
            user=a&password=b&c=d                             | user=a&password=***&c=d
            AWS_SECRET_ACCESS_KEY=a/b+c is set                | AWS_SECRET_ACCESS_KEY=*** is set
            got token: a1b2 from them                         | got token: *** from them
            sent Bearer demo to them                          | sent Bearer *** to them
            sent Basic YTpi to them                           | sent Basic *** to them
            saw eyJhbGciOiJub25lIn0.eyJhIjoxfQ.c2ln today     | saw *** today
            redis://user:pass@host:6379                       | redis://user:***@host:6379
            """)
    void credentialsAreMasked(String text, String masked) {
        assertThat(logged(text)).isEqualTo(masked);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "The request needs a valid bearer token.",
                "Basic authentication is off",
                "Could not refresh the token: connection refused",
                "The password was changed",
                "tokens=5, token_type=access, passwordMinLength=8, hasToken=true",
                "{\"token\":null,\"key\":\"a\",\"author\":\"b\"}",
                "http://host:8080/a?b=c@d",
                "at a.Token.parse(Token.java:12)",
                "Authorization failed: Access Denied"
            })
    void ordinaryTextStays(String text) {
        assertThat(logged(text)).isEqualTo(text);
    }

    @Test
    void membersAreMaskedByNameAndObjectsByTheirText() {
        assertThat(line(Map.of("X-Api-Key", 1234))).isEqualTo("{\"X-Api-Key\":\"***\"}");
        assertThat(line(Map.of("form", Map.of("password", List.of("a")))))
                .isEqualTo("{\"form\":{\"password\":\"***\"}}");
        assertThat(line(Map.of("login", new Login("a", "b c"))))
                .isEqualTo("{\"login\":\"Login[user=a, password=***]\"}");
    }

    @Test
    void anyJsonStringIsMaskedAtAnyDepthOfEscaping() {
        Random random = new Random(1);
        String alphabet = "ab \"'\\,:={}[]\n";
        for (int i = 0; i < 2000; i++) {
            StringBuilder secret = new StringBuilder("z");
            random.ints(random.nextInt(12), 0, alphabet.length()).forEach(n -> secret.append(alphabet.charAt(n)));
            String text = json(List.of(Map.of("password", secret), "kept"));
            String masked = json(List.of(Map.of("password", "***"), "kept"));
            for (int depth = random.nextInt(4); depth > 0; depth--) {
                text = json(text);
                masked = json(masked);
            }
            assertThat(logged(text)).as(text).isEqualTo(masked);
        }
    }

    /** Quadratic work on this much would take minutes. */
    @ParameterizedTest
    @Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    @ValueSource(strings = {"a", " ", "\\", "token", "token=", "a token: a ", "[password=a,", "://a:", "eyJ", "Basic "})
    void timeGrowsOnlyWithLength(String piece) {
        String filler = piece.repeat(500_000 / piece.length());
        assertThat(logged("token=hidden\n" + filler + "\npassword=a" + filler)).doesNotContain("hidden");
    }

    private static String logged(String message) {
        return JsonMapper.shared()
                .readTree(line(Map.of("message", message)))
                .path("message")
                .asString();
    }

    private static String line(Map<String, Object> fields) {
        return JsonWriter.of(members -> {
                    members.add().usingPairs((_, pairs) -> fields.forEach(pairs));
                    new CredentialMask().customize(members);
                })
                .writeToString(fields);
    }

    private static String json(Object value) {
        return JsonMapper.shared().writeValueAsString(value);
    }
}
