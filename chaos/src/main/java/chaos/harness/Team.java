package chaos.harness;

import ballast.testing.stubs.RoutesFile;
import ballast.testing.stubs.Sample;
import ballast.testing.stubs.Stub;
import ballast.testing.stubs.Stubs;
import chaos.rig.Build;
import chaos.rig.Instance;
import chaos.traffic.Answer;
import chaos.traffic.Call;
import chaos.traffic.Endpoint;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.jar.JarFile;
import java.util.regex.Pattern;

/** The team's service in one run: its routes, and the stubs for its upstreams. */
public final class Team {
    private final Run run;
    private final RoutesFile file = RoutesFile.load();
    private final Stubs upstreams;

    public Team(Run run) {
        this.run = run;
        upstreams = run.own(Stubs.start(file, run.identity()));
    }

    /** The real jar, neither awaited nor warmed. */
    public Instance launch(String... options) {
        return launch(Build.SERVICE, options);
    }

    public Instance launch(Build build, String... options) {
        List<String> all = new ArrayList<>(run.options());
        all.addAll(upstreams.settings());
        all.addAll(List.of(options));
        return run.launch(build, all);
    }

    public Instance start(String... options) {
        return warmUp(launch(options));
    }

    /** Uses each route, so that a fault meets loaded classes and open connections. */
    public Instance warmUp(Instance app) {
        app.awaitReady();
        file.routes().forEach(route -> warmUp(app, route));
        return app;
    }

    public void warmUp(Instance app, Sample route) {
        if (app.child().await(Duration.ofSeconds(10), () -> served(route, run.send(app.call(route))))) {
            return;
        }
        // Reactor refuses block() on a loop, so that mistake shows up here.
        Pattern ownFrame = Pattern.compile("at " + Pattern.quote(ownPackage()) + "\\S+?\\)");
        String line = app.log().lines("ERROR").stream()
                .flatMap(logged -> ownFrame.matcher(logged).results())
                .findFirst()
                .map(frame -> ", " + frame.group())
                .orElse("");
        throw new IllegalStateException(route + " fails before any fault" + line + ": "
                + run.send(app.call(route)).body());
    }

    public List<Sample> routes() {
        return file.routes();
    }

    public List<Sample> finiteRoutes() {
        return file.finiteRoutes();
    }

    /** Cycles through the routes. */
    public IntFunction<Call> mix(Endpoint api) {
        List<Call> calls = finiteRoutes().stream().map(api::call).toList();
        return index -> calls.get(index % calls.size());
    }

    public Map<String, Stub> upstreams() {
        return upstreams.byName();
    }

    /** The routes that call this upstream when nothing is cached. */
    public List<Sample> routesUsing(Instance app, Stub upstream) {
        return finiteRoutes().stream()
                .filter(route -> {
                    int before = upstream.calls();
                    uncached(app.call(route));
                    return upstream.calls() > before;
                })
                .toList();
    }

    public Answer uncached(Call call) {
        run.redis().cli("FLUSHALL");
        return run.send(call);
    }

    /** The team's package name, with a trailing dot. */
    public static String ownPackage() {
        try (JarFile jar = new JarFile(Build.SERVICE_JAR)) {
            return jar.getManifest().getMainAttributes().getValue("Start-Class").replaceAll("\\w+$", "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static boolean served(Sample route, Answer answer) {
        return answer.served() || (!route.ends() && answer.status() == Answer.TIMED_OUT && answer.bytes() > 0);
    }
}
