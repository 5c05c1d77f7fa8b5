package chaos.own;

import static chaos.harness.Plan.Topic.THREADS;
import static java.util.stream.Collectors.joining;

import ballast.testing.stubs.Sample;
import chaos.harness.Plan;
import chaos.harness.Run;
import chaos.harness.Scenario;
import chaos.harness.Team;
import chaos.rig.Instance;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordingFile;

final class Blocking extends Scenario {
    private static final List<String> EVENTS = List.of(
            "ThreadSleep", "ThreadPark", "JavaMonitorWait", "SocketRead", "SocketWrite", "FileRead", "FileWrite");
    /** Blocking that happens once per JVM, or only under lock contention. */
    private static final Pattern HARMLESS =
            Pattern.compile("\\.<clinit>|^java\\..*\\.(loadClass|getBundleImpl|lock)\\(");

    @Override
    protected Plan plan() {
        return story(THREADS, """
                Each route is called in turn while the JDK's flight recorder notes every sleep, wait, file access and
                blocking socket call. None may happen on a request loop.
                """)
                .fixedBy("Move the line named with subscribeOn(Schedulers.boundedElastic()).")
                .withoutBefore();
    }

    @Override
    protected void play(Run run) throws IOException {
        Path recording = run.logs().resolve("blocking.jfr");
        Files.deleteIfExists(recording);
        String events = EVENTS.stream()
                .map(",+jdk.%1$s#enabled=true,+jdk.%1$s#stackTrace=true,+jdk.%1$s#threshold=0ms"::formatted)
                .collect(joining());
        Team team = new Team(run);
        Instance app = team.start(
                "-XX:FlightRecorderOptions=stackdepth=256",
                "-XX:StartFlightRecording=settings=none,filename=" + recording + events,
                "ballast.lifecycle.drain=0s");

        NavigableMap<Instant, Sample> turns = new TreeMap<>();
        for (Sample route : team.routes()) {
            run.mark(route.toString());
            turns.put(Instant.now(), route);
            team.uncached(app.call(route));
            run.traffic("callers", 10, millis(500), app.call(route)).await();
        }
        Instant end = Instant.now();
        app.child().signal("TERM");
        app.child().awaitExit(seconds(40));

        List<RecordedEvent> recorded = RecordingFile.readAllEvents(recording);
        run.require("events recorded", recorded.size(), atLeast(1));
        Set<String> found = new TreeSet<>();
        for (RecordedEvent event : recorded) {
            Map.Entry<Instant, Sample> turn = turns.floorEntry(event.getStartTime());
            if (turn != null && event.getStartTime().isBefore(end)) {
                culprit(event).ifPresent(line -> found.add(turn.getValue() + " blocks at " + line));
            }
        }
        found.forEach(finding -> run.expect(finding, 1, NONE));
        run.expect("blocking lines", found.size(), NONE);
    }

    /** The team's line nearest to the call, or failing that the library's. */
    private static Optional<String> culprit(RecordedEvent event) {
        if (event.getThread() == null
                || event.getStackTrace() == null
                || !String.valueOf(event.getThread().getJavaName()).startsWith("request-")) {
            return Optional.empty();
        }
        List<String> frames = event.getStackTrace().getFrames().stream()
                .map(Blocking::describe)
                .toList();
        String own = Team.ownPackage();
        return frames.stream()
                .filter(frame -> !frame.matches("(java|jdk|sun)\\..*"))
                .findFirst()
                // Without epoll, Netty's own non-blocking reads and writes are recorded too.
                .filter(caller ->
                        !caller.startsWith("io.netty.") && frames.stream().noneMatch(HARMLESS.asPredicate()))
                .map(caller -> frames.stream()
                        .filter(frame -> frame.startsWith(own))
                        .findFirst()
                        .orElse(caller));
    }

    private static String describe(RecordedFrame frame) {
        return "%s.%s(line %d)"
                .formatted(
                        frame.getMethod().getType().getName(), frame.getMethod().getName(), frame.getLineNumber());
    }
}
