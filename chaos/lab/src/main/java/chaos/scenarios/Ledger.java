package chaos.scenarios;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import ballast.testing.stubs.Directory;
import chaos.rig.Instance;
import chaos.traffic.Answer;
import chaos.traffic.Answers;
import chaos.traffic.Call;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The soak's mix of calls, and what each may answer. A write stores its own number as the person's age. */
final class Ledger {

    private static final int KINDS = 10;
    // Each person is written every 7 s, so that one write has ended before the next begins.
    private static final int PEOPLE = 101;

    private final Directory directory;
    private final Instance app;
    private final Random random;
    private final Map<Integer, String> ids = new ConcurrentHashMap<>();

    Ledger(Directory directory, Instance app, int seed) {
        this.directory = directory;
        this.app = app;
        this.random = new Random(seed);
    }

    Call call(int index) {
        String id = "p" + (index % KINDS == 0 ? index / KINDS % PEOPLE : random.nextInt(PEOPLE));
        String person = "/v1/people/" + id;
        ids.put(index, id);
        return switch (index % KINDS) {
            case 0 ->
                app.put(person, "{\"firstName\":\"Ada\",\"lastName\":\"Example\",\"age\":" + (1000 + index) + "}");
            case 1 -> app.get(person + "/contacts");
            case 2 -> app.get(person + "/contacts").header("Accept", "application/x-ndjson");
            case 3 -> app.get(person + "/contacts").within(Duration.ofMillis(1 + random.nextInt(20)));
            case 4 -> app.get("/mistakes/dropped-error");
            case 5 -> app.get("/work/logged/" + id);
            default -> app.get(person);
        };
    }

    int countWrong(Answers answers) {
        Map<String, List<Answer>> writes = answers.all().stream()
                .filter(answer -> answer.index() % KINDS == 0)
                .collect(groupingBy(this::idOf));
        return answers.count(
                answer -> answer.served() && !isRight(answer, writes.getOrDefault(idOf(answer), List.of())));
    }

    private boolean isRight(Answer answer, List<Answer> writes) {
        List<String> contacts =
                IntStream.range(0, 10).mapToObj(n -> directory.person("c" + n)).toList();
        return switch (answer.index() % KINDS) {
            case 0 -> isPerson(answer, age -> age == 1000 + answer.index());
            case 1, 3 -> answer.body().equals("[" + String.join(",", contacts) + "]");
            case 2 -> answer.body().lines().toList().equals(contacts);
            // This route passes any 200 on as text.
            case 4 ->
                answer.body().equals("fallback")
                        || answer.body().equals(directory.person("7"))
                        || answer.body().contains("Back soon");
            case 5 -> json(answer.body()).equals(json(directory.person("shared")));
            default -> isPerson(answer, age -> mayHold(age, answer, writes));
        };
    }

    /**
     * Whether the value is valid for this read: no older than the last write acknowledged before it, and from no write
     * sent after it ended.
     */
    private static boolean mayHold(int age, Answer read, List<Answer> writes) {
        int oldest = writes.stream()
                .filter(write -> write.served() && write.ended().compareTo(read.due()) < 0)
                .mapToInt(write -> 1000 + write.index())
                .max()
                .orElse(0);
        return age >= oldest
                && (age == 36
                        || writes.stream()
                                .anyMatch(write -> 1000 + write.index() == age
                                        && write.due().compareTo(read.ended()) < 0));
    }

    private boolean isPerson(Answer answer, IntPredicate age) {
        JsonNode person = json(answer.body());
        return person.path("id").asString().equals(idOf(answer))
                && person.path("lastName").asString().equals("Example")
                && age.test(person.path("age").asInt());
    }

    private String idOf(Answer answer) {
        return requireNonNull(ids.get(answer.index()));
    }

    private static JsonNode json(String text) {
        return JsonMapper.shared().readTree(text);
    }
}
