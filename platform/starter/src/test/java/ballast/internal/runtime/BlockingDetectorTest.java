package ballast.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import ballast.internal.runtime.BlockingDetector.Activity;
import ballast.internal.runtime.BlockingDetector.Evidence;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BlockingDetectorTest {
    private static final long MILLISECOND = 1_000_000;

    private final BlockingDetector detector = new BlockingDetector();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            TIMED_WAITING | java.lang.Thread.sleep* app.Orders.find                                 | WAITING
            WAITING       | jdk.internal.misc.Unsafe.park* java.util.concurrent.CompletableFuture.get | WAITING
            RUNNABLE      | sun.nio.ch.Net.poll* sun.nio.ch.NioSocketImpl.read                      | WAITING
            WAITING       | jdk.internal.misc.Unsafe.park* java.util.concurrent.locks.ReentrantLock.lock | HELD_UP
            BLOCKED       | app.Orders.find                                                         | HELD_UP
            RUNNABLE      | java.io.FileInputStream.read* app.Orders.find                           | HELD_UP
            RUNNABLE      | io.netty.channel.unix.Socket.send* reactor.Flux.next app.Filter.filter  | HARMLESS
            RUNNABLE      | tools.jackson.Writer.write reactor.Flux.next app.Filter.filter          | HARMLESS
            RUNNABLE      | app.Orders.find                                                         | COMPUTING
            RUNNABLE      | java.io.RandomAccessFile.read* java.lang.ClassLoader.loadClass          | HARMLESS
            TIMED_WAITING | java.lang.Thread.sleep* app.Orders.<clinit>                             | HARMLESS
            """)
    void aStackShowsWhatTheThreadIsDoing(Thread.State state, String frames, Activity expected) {
        // A star marks a native method.
        StackTraceElement[] stack = Stream.of(frames.split(" "))
                .map(frame -> new StackTraceElement(
                        frame.substring(0, frame.lastIndexOf('.')),
                        frame.substring(frame.lastIndexOf('.') + 1).replace("*", ""),
                        null,
                        frame.endsWith("*") ? -2 : 1))
                .toArray(StackTraceElement[]::new);

        assertThat(Activity.of(state, stack)).isEqualTo(expected);
    }

    @Test
    void oneLongWaitIsConclusiveAndShortOnesAreNot() {
        assertThat(IntStream.range(0, 4).mapToObj(_ -> detector.sample("one", Activity.WAITING, 0)))
                .containsExactly(Evidence.SOME, Evidence.SOME, Evidence.SOME, Evidence.CONCLUSIVE);
        assertThat(IntStream.range(0, 10).mapToObj(n -> detector.sample(n, Activity.WAITING, 0)))
                .containsOnly(Evidence.SOME);
    }

    @Test
    void aStarvedLoopACollectionOrAColdClassIsNoEvidence() {
        for (int n = 0; n < 100; n++) {
            assertThat(detector.sample("starved", Activity.COMPUTING, n * MILLISECOND))
                    .isEqualTo(Evidence.NONE);
        }
        for (int n = 0; n < 100; n++) {
            Activity loading = n % 2 == 0 ? Activity.HARMLESS : Activity.COMPUTING;
            assertThat(detector.sample("cold", loading, n * 50L * MILLISECOND)).isEqualTo(Evidence.NONE);
        }
    }

    @Test
    void longComputingOrALongHoldUpIsSomeEvidence() {
        assertThat(IntStream.range(0, 5).mapToObj(n -> detector.sample("a", Activity.COMPUTING, n * 50L * MILLISECOND)))
                .endsWith(Evidence.NONE, Evidence.SOME);
        assertThat(IntStream.range(0, 4).mapToObj(_ -> detector.sample("b", Activity.HELD_UP, 0)))
                .endsWith(Evidence.NONE, Evidence.SOME);
    }
}
