package ballast.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.embedded.EmbeddedChannel;
import org.junit.jupiter.api.Test;

class NewConnectionsTest {
    @Test
    void acceptingPausesOnlyWhileEveryLoopIsBehind() {
        NewConnections connections = new NewConnections();
        EmbeddedChannel blocked = new EmbeddedChannel();
        EmbeddedChannel other = new EmbeddedChannel();
        for (int n = 0; n < NewConnections.MAX_PER_PASS; n++) {
            assertThat(connections.allLoopsAreBehind()).isFalse();
            connections.handedTo(blocked.eventLoop());
            connections.handedTo(other.eventLoop());
        }
        assertThat(connections.allLoopsAreBehind()).isTrue();

        other.runPendingTasks();

        assertThat(connections.allLoopsAreBehind()).isFalse();
    }
}
