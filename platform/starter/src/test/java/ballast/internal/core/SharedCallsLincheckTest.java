package ballast.internal.core;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

@Tag("lincheck")
class SharedCallsLincheckTest {

    private static final class Scenario {
        final SharedCalls<String, String> calls = new SharedCalls<>();
        final Sinks.One<String> reply = Sinks.one();
        final AtomicInteger started = new AtomicInteger();
        final AtomicInteger answered = new AtomicInteger();

        Disposable join() {
            return calls.join("key", this::call, _ -> Mono.empty()).subscribe(_ -> answered.incrementAndGet());
        }

        private Mono<String> call() {
            started.incrementAndGet();
            return reply.asMono();
        }
    }

    @Test
    void callersThatArriveTogetherShareOneCall() {
        Race.check(50, () -> {
            Scenario s = new Scenario();

            Race.run(s, s::join, s::join);
            s.reply.tryEmitValue("value");

            Race.require(s.started.get() == 1, "The call was not made exactly once.");
            Race.require(s.answered.get() == 2, "A caller got no answer.");
        });
    }

    @Test
    void aCallerThatJoinsAsTheLastOneLeavesIsAnswered() {
        Race.check(50, () -> {
            Scenario s = new Scenario();
            Disposable first = s.join();

            Race.run(s, first::dispose, s::join);
            s.reply.tryEmitValue("value");

            Race.require(s.answered.get() == 1, "It joined a cancelled call.");
            Race.require(s.calls.size() == 0, "A finished call was kept.");
        });
    }
}
