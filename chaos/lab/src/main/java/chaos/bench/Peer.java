package chaos.bench;

import chaos.harness.Side;
import chaos.rig.Build;
import java.util.List;
import java.util.stream.Stream;

/** A build and how it is set up. */
record Peer(String name, Build build, List<String> options) {

    static final Peer BALLAST = new Peer("Ballast", Build.SERVICE, List.of());
    /** The same controller as the stock build, so that any gain comes from Ballast and not from the example's code. */
    static final Peer PLAIN = new Peer("Ballast, plain controller", Build.HARDENED, List.of());

    static final Peer STOCK = new Peer("stock WebFlux", Build.STOCK, List.of());
    static final Peer FLAGS = new Peer("WebFlux, popular flags", Build.STOCK, Side.OLD_ADVICE_OPTIONS);
    static final Peer MVC = new Peer("MVC, virtual threads", Build.MVC, List.of());
    static final Peer MVC_TUNED = MVC.with(
            "MVC, tuned",
            "spring.profiles.active=tuned",
            "-Dorg.apache.commons.logging.LogFactory=org.apache.commons.logging.impl.Log4jApiLogFactory");
    static final Peer FLOOR = new Peer("bare Reactor Netty", Build.FLOOR, List.of());

    /** For comparing Ballast with itself, where its own warm-up would only lengthen the benchmark's. */
    static final Peer QUICK = PLAIN.with(PLAIN.name(), "ballast.lifecycle.warm-up=0s");

    Peer with(String newName, String... more) {
        return new Peer(
                newName, build, Stream.concat(options.stream(), Stream.of(more)).toList());
    }
}
