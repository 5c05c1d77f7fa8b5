package ballast.overload;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;

/**
 * Admission for one event loop, used only from that loop. A turn of the loop serves all that arrived during the turn
 * before, unseen in the sockets. So turns shorten after a burst or a pause, and lengthen only under overload. The gate
 * then serves the start of each turn and refuses the rest, which never leaves the loop idle.
 */
final class LoopGate {

    // Long enough for the turns after a burst or a pause to have begun shortening.
    private static final long SUSTAINED = SECONDS.toNanos(1);
    // Callers that wait for their replies keep turns steady. Below this, that is left alone.
    private static final long TOLERATED_TURN = MILLISECONDS.toNanos(250);

    private final Executor loop;
    private final LongSupplier nanoTime;
    private final long target;
    private boolean inTurn;
    private boolean shedding;
    private boolean recovering;
    private long lastTurn;
    private long turnStart;
    private long behindSince;
    private long behindUntil;
    private long longestTurn;
    private long refusedAt;

    LoopGate(Executor loop, Duration target, LongSupplier nanoTime) {
        this.loop = loop;
        this.target = target.toNanos();
        this.nanoTime = nanoTime;
    }

    boolean admit() {
        long now = nanoTime.getAsLong();
        if (!inTurn) {
            startTurn(now);
        }
        long turn = now - turnStart;
        shedding |= longestTurn > 0
                && !recovering
                && turn > Math.max(longestTurn, TOLERATED_TURN)
                && now - behindSince > SUSTAINED;
        if (shedding && turn > target) {
            refusedAt = now;
            return false;
        }
        return true;
    }

    private void startTurn(long now) {
        inTurn = true;
        turnStart = now;
        shedding &= now - refusedAt < SUSTAINED;
        if (now - behindUntil > target) {
            longestTurn = 0;
        }
        // A loop runs its tasks once it has been through the sockets that were ready.
        loop.execute(this::endTurn);
    }

    private void endTurn() {
        inTurn = false;
        long now = nanoTime.getAsLong();
        long turn = now - turnStart;
        // A long turn that follows a shortened one is a second pause, not overload.
        recovering = turn < 0.9 * lastTurn;
        lastTurn = turn;
        if (turn > 2 * target) {
            behindSince = longestTurn == 0 ? turnStart : behindSince;
            behindUntil = now;
            longestTurn = Math.max(longestTurn, turn);
        }
    }
}
