package chaos.rig;

import ballast.testing.stubs.Child;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/** Class data sharing, to start a build sooner. It holds libraries only, so it outlives changes to our own code. */
public final class ClassArchive {

    private ClassArchive() {}

    /** The flag that uses the build's archive, which is made on first use by watching one start. */
    public static synchronized String flag(Build.Fixture build) {
        String libraries = String.join(File.pathSeparator, build.libraries());
        int version = Objects.hash(libraries, Build.JAVA, Runtime.version().toString());
        Path archive = build.target().resolve(Integer.toHexString(version) + ".jsa");
        if (!Files.exists(archive)) {
            System.out.println("  archiving the " + build.name() + " build's classes, once, so that it starts sooner");
            Path classes = build.target().resolve("classes.lst");
            try (Rig rig = new Rig(build.target().resolve("training"))) {
                rig.launch(build, List.of("-XX:TieredStopAtLevel=1", "-XX:DumpLoadedClassList=" + classes))
                        .warmUp();
            }
            String output = Child.output(
                    List.of(
                            Build.JAVA,
                            "-Xshare:dump",
                            "-Xlog:disable",
                            "-XX:SharedClassListFile=" + classes,
                            "-XX:SharedArchiveFile=" + archive,
                            "-cp",
                            libraries),
                    Duration.ofMinutes(3));
            if (!Files.exists(archive)) {
                throw new IllegalStateException("Cannot write " + archive + ": " + output);
            }
        }
        return "-XX:SharedArchiveFile=" + archive;
    }
}
