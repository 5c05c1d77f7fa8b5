package ballast.internal.server;

import ballast.internal.runtime.LoopTimer;
import io.netty.channel.Channel;
import java.time.Duration;

/** Pings a quiet peer, and gives up on one that does not answer. Used on the connection's loop. */
final class KeepAlive {

    private final LoopTimer timer;
    private final Duration silence;
    private final Duration pingAfter;
    private final Runnable ping;
    private final Runnable giveUp;
    private boolean pinged;

    KeepAlive(Channel channel, Duration silence, Runnable ping, Runnable giveUp) {
        this.timer = new LoopTimer(channel.eventLoop(), this::timedOut);
        this.silence = silence;
        this.pingAfter = silence.dividedBy(2);
        this.ping = ping;
        this.giveUp = giveUp;
    }

    /** The first call starts the clock. */
    void peerIsAlive() {
        pinged = false;
        timer.setIn(pingAfter);
    }

    void dispose() {
        timer.dispose();
    }

    private void timedOut() {
        if (pinged) {
            giveUp.run();
        } else {
            pinged = true;
            timer.setIn(silence);
            ping.run();
        }
    }
}
