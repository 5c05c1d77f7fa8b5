package chaos.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ballast.testing.stubs.Identity;
import ballast.testing.stubs.RoutesFile;
import ballast.testing.stubs.Sample;
import ballast.testing.stubs.Stubs;
import chaos.traffic.Client;
import chaos.traffic.Endpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RoutesFileTest {
    private static final String FILE = """
            token: {sub: demo}
            routes:
              - call: post  /v1/notes?draft=1
                body: {text: "it's"}
            upstreams:
              notes:
                - {call: "GET /notes/{id}", body: {id: "{id}", text: first}}
                - {call: "PUT /notes/{id}", body: {id: "{id}"}}
                - {call: "GET /{name}.txt?long=1", body: "{name}", repeat: 3}
            """;

    @TempDir
    Path folder;

    @Test
    void aFileSavedOnWindowsReadsLikeAnyOther() throws IOException {
        assertEquals(load(FILE), load("\uFEFF" + FILE.replace("\n", "\r\n")));
    }

    @Test
    void aMistakeIsNamed() {
        Map.of("body: {text", "bdy: {text", "post ", "fetch ", "token", "tokens", "upstreams", "routes")
                .forEach((right, wrong) -> {
                    String message = assertThrows(IllegalStateException.class, () -> load(FILE.replace(right, wrong)))
                            .getMessage();
                    assertTrue(message.contains("routes.yml") && message.contains(wrong.substring(0, 3)), message);
                });
    }

    @Test
    void whatIsLeftBlankIsEmpty() throws IOException {
        RoutesFile file = load("""
                token: {sub: demo}
                routes:
                  - call: GET /v1/me
                    headers:
                      X-Tenant:
                  -
                upstreams:
                  notes:
                settings:
                  DATABASE_PASSWORD:
                """);

        assertEquals(Map.of("DATABASE_PASSWORD", ""), file.settings());
        assertEquals(
                List.of(Map.of("X-Tenant", "")),
                file.routes().stream().map(Sample::allHeaders).toList());
        assertEquals(Map.of("notes", List.of()), file.upstreams());
    }

    @Test
    void aNoBreakSpaceIsNamedUnlessItIsInText() throws IOException {
        Map.of("{sub: demo", "line 1", "    body: {text", "line 4", "- call", "line 3")
                .forEach((right, line) -> {
                    String pasted = FILE.replace(right, right.replace(' ', '\u00A0'));
                    String message = assertThrows(IllegalStateException.class, () -> load(pasted))
                            .getMessage();
                    assertTrue(message.contains(line) && message.contains("no-break space"), message);
                });
        assertEquals(
                "{\"text\":\"a:\u00A0b\"}",
                load("# Note:\u00A0ours\n" + FILE.replace("it's", "a:\u00A0b"))
                        .routes()
                        .getFirst()
                        .text());
    }

    @Test
    void aFileWithNothingInItSaysWhatItNeeds() {
        for (String text : List.of("", "# Later\n", "---\n")) {
            String message =
                    assertThrows(IllegalStateException.class, () -> load(text)).getMessage();
            assertTrue(message.contains("needs a token"), message);
        }
    }

    @Test
    void aRouteBecomesACommandThatKeepsItsText() throws IOException {
        assertEquals(
                "curl -X POST -H 'Authorization: Bearer demo' -H 'Content-Type: application/json'"
                        + " --data-raw '{\"text\":\"it'\\''s\"}' 'http://127.0.0.1:80/v1/notes?draft=1'",
                new Endpoint(80).call(load(FILE).routes().getFirst()).asCurl());
    }

    @Test
    void aStubFillsInItsSamplesAndRemembersWhatIsPut() throws IOException {
        try (Identity identity = Identity.start();
                Stubs upstreams = Stubs.start(load(FILE), identity);
                Client client = new Client()) {
            Endpoint notes = new Endpoint(upstreams.get("notes").port());

            assertEquals(
                    "{\"id\":\"7\",\"text\":\"first\"}",
                    client.send(notes.get("/notes/7")).body());
            client.send(notes.put("/notes/7", "{\"id\":\"8\",\"text\":\"second\"}"));
            assertEquals(
                    "{\"id\":\"7\",\"text\":\"second\"}",
                    client.send(notes.get("/notes/7")).body());
            assertEquals("ababab", client.send(notes.get("/ab.txt?a=b&long=1")).body());
            assertEquals(404, client.send(notes.get("/ab.txt?long=2")).status());
            assertEquals(404, client.send(notes.get("/notes/7/more")).status());
        }
    }

    private RoutesFile load(String text) throws IOException {
        return RoutesFile.load(Files.writeString(folder.resolve("routes.yml"), text));
    }
}
