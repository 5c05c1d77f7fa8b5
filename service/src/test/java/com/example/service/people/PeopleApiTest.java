package com.example.service.people;

import static org.assertj.core.api.Assertions.assertThat;

import ballast.testing.Response;
import ballast.testing.TestService;
import ballast.testing.stubs.Fault;
import ballast.testing.stubs.Reply;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class PeopleApiTest {

    private static final String ADA = "{\"id\":\"7\",\"firstName\":\"Ada\",\"lastName\":\"Example\",\"age\":36}";
    private static final String GRACE =
            "{\"id\":\"ignored\",\"firstName\":\"Grace\",\"lastName\":\"Example\",\"age\":45,\"extra\":1}";

    @RegisterExtension
    static final TestService service = new TestService();

    @Test
    void readsAPerson() {
        assertThat(service.get("/v1/people/7").body()).isEqualTo(ADA);
        service.get("/v1/people/missing").assertProblem(404, "upstream-declined");
    }

    @Test
    void listsContactsAsAnArrayOrAStream() {
        assertThat(service.get("/v1/people/7/contacts").json()).hasSize(2);
        assertThat(service.get("/v1/people/7/contacts", "Accept: */*").json()).hasSize(2);
        assertThat(service.get("/v1/people/7/contacts", "Accept: application/x-ndjson")
                        .body()
                        .lines())
                .hasSize(2);
    }

    @Test
    void createsAPersonUnderTheDirectorysId() {
        Response created = service.send("POST", "/v1/people", GRACE);
        assertThat(created.status()).isEqualTo(201);
        assertThat(created.body())
                .isEqualTo("{\"id\":\"1001\",\"firstName\":\"Grace\",\"lastName\":\"Example\",\"age\":45}");
    }

    @Test
    void anUpdateIsSeenByTheNextRead() {
        assertThat(service.get("/v1/people/8").body()).contains("Ada");
        assertThat(service.send("PUT", "/v1/people/8", GRACE).body()).contains("\"8\"", "Grace");
        assertThat(service.get("/v1/people/8").body()).contains("Grace");
    }

    @Test
    void exportsAPersonWithTheirContacts() {
        JsonNode export = service.get("/v1/people/7/export").json();
        assertThat(export.path("person").toString()).isEqualTo(ADA);
        assertThat(export.path("contacts")).hasSize(2);
    }

    @Test
    void badInputIsNamedAndGoesNoFurther() {
        for (String id : List.of("a.b", "a%20b", "a%3Fb", "%C3%A9", "a".repeat(65))) {
            assertThat(service.get("/v1/people/" + id).assertProblem(400, "bad-request"))
                    .startsWith("id ");
        }
        assertThat(service.send("POST", "/v1/people", "{\"age\":-1}").assertProblem(400, "bad-request"))
                .contains("age", "firstName", "lastName");
        assertThat(service.send("PUT", "/v1/people/7", GRACE.replace("45", "null"))
                        .assertProblem(400, "bad-request"))
                .contains("age");
        assertThat(service.upstream("directory").calls()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"GET,/7,write", "GET,/7/contacts,write", "GET,/7/export,write", "POST,'',read", "PUT,/7,read"})
    void eachRouteNeedsItsScope(String method, String path, String other) {
        service.identity().register(other, other, "people:" + other);
        service.send(method, "/v1/people" + path, GRACE, "Authorization: Bearer " + other)
                .assertProblem(403, "forbidden");
    }

    @Test
    void aReplyThatIsNoPersonIsA502() {
        service.upstream("directory").fault(Fault.reply(Reply.json(200, "{}")));
        service.get("/v1/people/9").assertProblem(502, "upstream-failed");
    }
}
