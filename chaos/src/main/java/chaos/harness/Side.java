package chaos.harness;

import chaos.rig.Build;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Locale;

/** The builds that one scenario is played against. */
public enum Side {
    STOCK,
    BALLAST,
    /** Ballast with the one protecting setting changed: the failure must return. */
    ABLATED,
    /** Stock with the well-known tuning advice applied. Reported, but does not affect the verdict. */
    OLD_ADVICE;

    /** The advice's flags. The profile turns on its code changes. */
    public static final List<String> OLD_ADVICE_OPTIONS = List.of(
            "-Dreactor.netty.ioWorkerCount=32",
            "-Dio.netty.eventLoopThreads=4",
            "-Dreactor.schedulers.defaultPoolSize=64",
            "-Dreactor.schedulers.defaultBoundedElasticSize=100",
            "-Dreactor.schedulers.defaultBoundedElasticQueueSize=50",
            "spring.profiles.include=old-advice");

    public boolean hardened() {
        return this == BALLAST || this == ABLATED;
    }

    Build.Fixture build() {
        return hardened() ? Build.HARDENED : Build.STOCK;
    }

    @JsonValue
    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
