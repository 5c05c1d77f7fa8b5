package ballast.testing.stubs;

import static java.util.stream.Collectors.joining;

import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServerRequest;
import tools.jackson.databind.node.ObjectNode;

/** An upstream that answers from sample replies. What is PUT to a path, a GET of that path returns. */
final class RoutesStub extends Stub {
    // More than anyone writes by hand or in a test. Further paths are answered, but not stored.
    private static final int MAX_STORED = 10_000;

    private static final Pattern NAME = Pattern.compile("\\{\\w+}");

    private final List<Sample> replies;
    private final Map<String, String> written = new ConcurrentHashMap<>();

    private RoutesStub(List<Sample> replies) {
        super(Listener.LOOPBACK);
        this.replies = replies;
    }

    static RoutesStub start(List<Sample> replies) {
        RoutesStub stub = new RoutesStub(replies);
        stub.listen();
        return stub;
    }

    @Override
    Reply answer(HttpServerRequest request, String body) {
        String method = request.method().name();
        String path = request.fullPath();
        String stored = method.equals("GET") ? written.get(path) : null;
        if (stored != null) {
            return Reply.json(200, stored);
        }
        for (Sample sample : replies) {
            String text = sample.method().equals(method) && hasQuery(request, sample) ? fillIn(sample, path) : null;
            if (text != null) {
                boolean echoes = sample.body() instanceof ObjectNode && body.startsWith("{");
                return reply(sample, path, echoes ? withFieldsOf(body, text) : text);
            }
        }
        return Reply.json(404, "{\"error\":\"routes.yml has no reply for this call\"}");
    }

    private static boolean hasQuery(HttpServerRequest request, Sample sample) {
        return new QueryStringDecoder(request.uri())
                .parameters()
                .entrySet()
                .containsAll(new QueryStringDecoder(sample.path()).parameters().entrySet());
    }

    /** The sample's body with parts of the path in place of their names, or null if the path is another. */
    private static @Nullable String fillIn(Sample sample, String path) {
        String wanted = sample.path().split("\\?", 2)[0];
        Matcher given = Pattern.compile(
                        Stream.of(NAME.split(wanted, -1)).map(Pattern::quote).collect(joining("([^/]+)")))
                .matcher(path);
        if (!given.matches()) {
            return null;
        }
        String text = sample.text();
        Matcher names = NAME.matcher(wanted);
        for (int group = 1; names.find(); group++) {
            String quoted = JSON.writeValueAsString(given.group(group));
            text = text.replace(names.group(), quoted.substring(1, quoted.length() - 1));
        }
        return text;
    }

    private static String withFieldsOf(String request, String reply) {
        ObjectNode both = JSON.readValue(reply, ObjectNode.class);
        JSON.readValue(request, ObjectNode.class).forEachEntry(both::putIfAbsent);
        return both.toString();
    }

    private Reply reply(Sample sample, String path, String text) {
        int status = Objects.requireNonNullElse(sample.status(), 200);
        if (status < 300 && !sample.method().equals("GET")) {
            written.remove(path);
            if (sample.method().equals("PUT") && !text.isEmpty() && written.size() < MAX_STORED) {
                written.put(path, text);
            }
        }
        String type = sample.allHeaders().getOrDefault("Content-Type", "application/json");
        Integer repeat = sample.repeat();
        return new Reply(status, type, repeat == null ? Mono.just(text) : repeated(text, repeat));
    }

    /** In pieces of about 16 kB, as a file server would send it. */
    private static Flux<String> repeated(String text, int times) {
        int each = 16_384 / (text.length() + 1) + 1;
        return Flux.range(0, Math.ceilDiv(times, each)).map(piece -> text.repeat(Math.min(each, times - piece * each)));
    }

    /** Also forgets what was written. */
    @Override
    public void reset() {
        super.reset();
        written.clear();
    }
}
