package ballast.testing.stubs;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServerRequest;
import tools.jackson.databind.node.ObjectNode;

/** The example's upstream. Every id but {@code missing} exists, as Ada Example until it is written. */
public final class Directory extends Stub {

    private static final Pattern PERSON = Pattern.compile("/people/([\\w-]+)(/contacts)?");
    private static final Reply NOT_FOUND = Reply.json(404, "{\"error\":\"not found\"}");
    /** Lists longer than this are streamed, in chunks of about 6 kB. */
    private static final int CHUNK = 100;

    private final Map<String, String> people = new ConcurrentHashMap<>();
    private final Map<String, Integer> contactCounts = new ConcurrentHashMap<>();
    private final AtomicLong lastId = new AtomicLong(1000);
    private final AtomicLong contactsSent = new AtomicLong();
    private volatile int defaultContactCount = 10;

    private Directory(Listener listener) {
        super(listener);
    }

    public static Directory start() {
        return start(Listener.LOOPBACK);
    }

    public static Directory start(Listener listener) {
        Directory directory = new Directory(listener);
        directory.listen();
        return directory;
    }

    /** The JSON held for this id. */
    public String person(String id) {
        String stored = people.get(id);
        return stored != null ? stored : unwritten(id);
    }

    /** Stores a JSON object under this id, as a PUT does, and returns what is now held. */
    public String store(String id, String json) {
        String person = JSON.readValue(json, ObjectNode.class).put("id", id).toString();
        people.put(id, person);
        return person;
    }

    /** The length of everyone's contact list; 10 to begin with. */
    public void contacts(int count) {
        defaultContactCount = count;
    }

    public void contacts(String id, int count) {
        contactCounts.put(id, count);
    }

    /** Contacts produced so far. It stops rising when backpressure arrives. */
    public long contactsSent() {
        return contactsSent.get();
    }

    @Override
    Reply answer(HttpServerRequest request, String body) {
        String method = request.method().name();
        if (method.equals("POST") && request.fullPath().equals("/people")) {
            return Reply.json(201, store(Long.toString(lastId.incrementAndGet()), body));
        }
        Matcher path = PERSON.matcher(request.fullPath());
        if (!path.matches() || path.group(1).equals("missing")) {
            return NOT_FOUND;
        }
        String id = path.group(1);
        return switch (path.group(2) == null ? method : method + " contacts") {
            case "GET" -> Reply.json(200, person(id));
            case "PUT" -> Reply.json(200, store(id, body));
            case "GET contacts" -> contactList(contactCounts.getOrDefault(id, defaultContactCount));
            default -> NOT_FOUND;
        };
    }

    private Reply contactList(int count) {
        if (count <= CHUNK) {
            return Reply.json(200, "[" + contactRange(0, count) + "]");
        }
        Flux<String> chunks = Flux.range(0, (count - 1) / CHUNK + 1)
                .map(n -> (n == 0 ? "[" : ",") + contactRange(n * CHUNK, Math.min(CHUNK, count - n * CHUNK)));
        return new Reply(200, "application/json", chunks.concatWith(Mono.just("]")));
    }

    private String contactRange(int first, int count) {
        contactsSent.addAndGet(count);
        return IntStream.range(first, first + count)
                .mapToObj(n -> unwritten("c" + n))
                .collect(joining(","));
    }

    private static String unwritten(String id) {
        return "{\"id\":\"" + id + "\",\"firstName\":\"Ada\",\"lastName\":\"Example\",\"age\":36}";
    }
}
