package chaos.floor;

import chaos.routes.Person;
import io.lettuce.core.RedisClient;
import io.lettuce.core.SetArgs;
import io.lettuce.core.api.async.RedisAsyncCommands;
import java.util.List;
import java.util.Map;
import org.reactivestreams.Publisher;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerResponse;
import tools.jackson.databind.json.JsonMapper;

public final class Floor {

    private static final JsonMapper JSON = JsonMapper.shared();

    private final HttpClient directory = HttpClient.create().baseUrl(System.getenv("DIRECTORY_URL"));
    private final RedisAsyncCommands<String, String> redis =
            RedisClient.create(System.getenv("REDIS_URL")).connect().async();

    private Floor() {}

    public static void main(String[] args) {
        // Without Spring, Logback would log every read and write.
        ((ch.qos.logback.classic.Logger) LoggerFactory.getLogger("ROOT")).setLevel(ch.qos.logback.classic.Level.INFO);
        Floor floor = new Floor();
        listener("MANAGEMENT_SERVER_PORT")
                .handle((_, response) -> response.send())
                .bindNow();
        DisposableServer api = listener("SERVER_PORT")
                .route(routes -> routes.get(
                                "/v1/me",
                                (_, response) -> send(
                                        response,
                                        Mono.just(Map.of(
                                                "subject", "demo", "scopes", List.of("people:read", "people:write")))))
                        .get(
                                "/v1/people/{id}",
                                (request, response) -> send(response, floor.person("/people/" + request.param("id"))))
                        .get(
                                "/v1/people/{id}/contacts",
                                (request, response) ->
                                        send(response, floor.contacts("/people/" + request.param("id") + "/contacts"))))
                .bindNow();
        System.out.println("Started Floor");
        api.onDispose().block();
    }

    private Mono<Person> person(String path) {
        Mono<String> load = Mono.defer(() -> directory
                .get()
                .uri(path)
                .responseContent()
                .aggregate()
                .asString()
                .delayUntil(json -> Mono.fromCompletionStage(redis.set(path, json, SetArgs.Builder.ex(60)))));
        return Mono.fromCompletionStage(redis.get(path))
                .switchIfEmpty(load)
                .map(json -> JSON.readValue(json, Person.class));
    }

    private Mono<Person[]> contacts(String path) {
        return directory
                .get()
                .uri(path)
                .responseContent()
                .aggregate()
                .asByteArray()
                .map(json -> JSON.readValue(json, Person[].class));
    }

    private static HttpServer listener(String portVariable) {
        return HttpServer.create().host("127.0.0.1").port(Integer.parseInt(System.getenv(portVariable)));
    }

    private static Publisher<Void> send(HttpServerResponse response, Mono<?> value) {
        return response.header("Content-Type", "application/json").sendByteArray(value.map(JSON::writeValueAsBytes));
    }
}
