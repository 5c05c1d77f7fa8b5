package chaos.bench;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.util.stream.Collectors.joining;

import ballast.testing.stubs.Child;
import ballast.testing.stubs.Listener;
import chaos.rig.Build;
import chaos.rig.Instance;
import chaos.rig.Rig;
import chaos.traffic.Time;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;

/** A build as the image runs it, with no container: plain jars, trained and started by the scripts in ops/container. */
public final class Image {

    private static final List<Path> SCRIPTS = Stream.of("start", "train", "probe")
            .map(name -> Path.of("ops/container", name))
            .toList();
    private static final List<String> SMALLEST_TASK = List.of("CPU_UNITS=1024", "MEMORY_LIMIT_MB=1792");
    // Takes a java command line's first word for the JVM that the scripts are to find.
    private static final String ON_THIS_JVM = "PATH=$(dirname \"$0\"):$PATH; ";

    private interface Layout {
        void writeTo(Path jar) throws IOException;
    }

    private final Path folder;

    /** Keeps an earlier run's cache, unless something that it was made from has changed. */
    private Image(String name, List<Path> jars, Layout layout) {
        folder = Path.of("chaos/target/images", name + "-" + Runtime.version()).toAbsolutePath();
        File cache = folder.resolve("service.aot").toFile();
        if (Stream.concat(jars.stream(), SCRIPTS.stream())
                .allMatch(source -> source.toFile().lastModified() < cache.lastModified())) {
            return;
        }
        System.out.println("  training the " + name + " build's AOT cache");
        // As in the image's build, nothing answers it. A port that is bound and not listening refuses connections.
        try (Socket nobody = new Socket()) {
            nobody.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            Child.output(List.of("rm", "-rf", folder.toString()), Duration.ofMinutes(1));
            Files.createDirectories(folder);
            layout.writeTo(folder.resolve("service.jar"));
            train("127.0.0.1:" + nobody.getLocalPort());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The real jar, extracted as in the Containerfile. */
    public static Image ofService() {
        return new Image(
                "service",
                // Boot gives its jar a fixed date. The plain one beside it has the build's.
                List.of(Path.of(Build.SERVICE_JAR + ".original")),
                jar -> Child.output(
                        List.of(
                                Build.JAVA,
                                "-Djarmode=tools",
                                "-jar",
                                Build.SERVICE_JAR,
                                "extract",
                                "--destination",
                                String.valueOf(jar.getParent())),
                        Duration.ofMinutes(2)));
    }

    /** An extracted jar also names its libraries in its manifest. */
    public static Image of(Build.Fixture fixture) {
        List<Path> jars = Stream.of(fixture.arguments().get(1).split(File.pathSeparator))
                .map(entry -> Path.of(entry.replaceAll("classes$", fixture.name() + ".jar")))
                .toList();
        Manifest manifest = new Manifest();
        Attributes attributes = manifest.getMainAttributes();
        attributes.put(Attributes.Name.MANIFEST_VERSION, "1.0");
        attributes.put(Attributes.Name.MAIN_CLASS, fixture.mainClass());
        attributes.put(
                Attributes.Name.CLASS_PATH,
                jars.stream().map(jar -> String.valueOf(jar.getFileName())).collect(joining(" ")));
        return new Image(fixture.name(), jars, launcher -> {
            new JarOutputStream(Files.newOutputStream(launcher), manifest).close();
            for (Path jar : jars) {
                Files.copy(jar, launcher.resolveSibling(jar.getFileName()));
            }
        });
    }

    /**
     * Starts it on one core, and waits until it is ready. A cache that does not fit stops the JVM.
     *
     * @param options variables and Spring properties, as for {@link Rig#launch}
     */
    public Instance start(Rig rig, Cores cores, List<String> options) {
        List<String> wrapper = new ArrayList<>(cores.serviceCore());
        wrapper.addAll(List.of("sh", "-c", ON_THIS_JVM + "exec \"$@\""));
        List<String> all = new ArrayList<>(SMALLEST_TASK);
        all.add("JAVA_OPTS=-XX:AOTMode=on");
        all.addAll(options);
        Instance service =
                rig.launch(wrapper, () -> List.of(folder.resolve("start").toString()), all);
        // Probes at the harness's usual rate would take a twentieth of the core.
        boolean ready = service.child().await(Duration.ofMinutes(2), () -> {
            Time.sleepUntil(Time.now().plusMillis(200));
            return service.log().has("Started ")
                    && rig.send(service.readiness()).served();
        });
        if (!ready) {
            throw new IllegalStateException("The service did not become ready. Its log is "
                    + service.log().file());
        }
        return service;
    }

    private void train(String dependencies) throws IOException {
        for (Path script : SCRIPTS) {
            Files.copy(script, folder.resolve(script.getFileName()), COPY_ATTRIBUTES);
        }
        Files.writeString(folder.resolve("training.env"), """
                SPRING_PROFILES_ACTIVE=training IDENTITY_CLIENT_ID=training IDENTITY_CLIENT_SECRET=training
                REDIS_URL=redis://%1$s IDENTITY_URL=http://%1$s DIRECTORY_URL=http://%1$s
                SERVER_ADDRESS=127.0.0.1 MANAGEMENT_SERVER_ADDRESS=127.0.0.1 VITALS_PORT=0
                """.formatted(dependencies));
        String script = ON_THIS_JVM + "cd \"$1\" && SERVER_PORT=$2 MANAGEMENT_SERVER_PORT=$3 exec ./train";
        String output = Child.output(
                List.of(
                        "sh",
                        "-c",
                        script,
                        Build.JAVA,
                        folder.toString(),
                        "" + Listener.freePort(),
                        "" + Listener.freePort()),
                Duration.ofMinutes(15));
        if (!Files.exists(folder.resolve("service.aot"))) {
            throw new IllegalStateException(output);
        }
    }
}
