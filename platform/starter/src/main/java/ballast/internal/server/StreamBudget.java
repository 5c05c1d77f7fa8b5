package ballast.internal.server;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;

/**
 * Counts open streams and the memory that they hold. An idle one costs little, so many fit. A backlog, which builds up
 * behind a slow reader, is charged as it grows, and when there is no room for it the oldest backlog's stream is evicted.
 * A caller may hold a multiple of what is still free, so some room is always left for others.
 */
final class StreamBudget {

    // A caller on its own gets seven eighths, since one gateway or shared token may stand for most users.
    private static final int TIMES_FREE = 7;

    private final int maxStreams;
    private final long maxBytes;

    // Only callers that hold something.
    private final Map<String, Account> accounts = new HashMap<>();
    private final Account total = new Account();

    StreamBudget(int maxStreams, long maxBytes) {
        this.maxStreams = maxStreams;
        this.maxBytes = maxBytes;
    }

    synchronized int streams() {
        return total.streams;
    }

    synchronized long bytes() {
        return total.bytes;
    }

    /**
     * Null if there is no room.
     *
     * @param evict ends the stream. It is called under a lock, on any thread.
     */
    synchronized @Nullable Permit tryOpen(String caller, long idleBytes, Runnable evict) {
        Account own = accounts.getOrDefault(caller, new Account());
        // Leaves room for backlogs to grow, since refusing a new stream is better than cutting an open one.
        long free = maxBytes - total.bytes - idleBytes - Math.max(total.backlog / 16, maxBytes / 64);
        if (own.streams >= (long) TIMES_FREE * (maxStreams - total.streams) || own.bytes > TIMES_FREE * free) {
            return null;
        }
        return register(new Permit(caller, 1, idleBytes, evict));
    }

    /** For a backlog that belongs to no stream's permit. */
    synchronized Permit backlogOnly(String caller, Runnable evict) {
        return register(new Permit(caller, 0, 0, evict));
    }

    private Permit register(Permit permit) {
        total.add(permit, 1);
        permit.account.add(permit, 1);
        return permit;
    }

    private void makeRoom(Account grown) {
        while (!grown.oldestFirst.isEmpty() && grown.backlog > TIMES_FREE * (maxBytes - total.bytes)) {
            // A caller with several backlogs pays for its own. One slow moment must not cost a stream that others fill.
            Account payer = grown.oldestFirst.size() > 1 ? grown : total;
            Permit victim = payer.oldestFirst.getFirst();
            victim.dispose();
            victim.evict.run();
        }
    }

    private static final class Account {
        private final SequencedSet<Permit> oldestFirst = new LinkedHashSet<>();
        private int permits;
        private int streams;
        private long bytes;
        private long backlog;

        void add(Permit permit, int sign) {
            permits += sign;
            streams += sign * permit.streams;
            bytes += sign * permit.idleBytes;
        }

        void changeBacklog(Permit permit, long to) {
            bytes += to - permit.backlog;
            backlog += to - permit.backlog;
            if (to > 0) {
                oldestFirst.add(permit);
            } else {
                oldestFirst.remove(permit);
            }
        }
    }

    /** One stream's part of the budget. */
    final class Permit implements Disposable {
        private final String caller;
        private final Account account;
        private final int streams;
        private final long idleBytes;
        private final Runnable evict;
        private long backlog;
        private boolean returned;

        private Permit(String caller, int streams, long idleBytes, Runnable evict) {
            this.caller = caller;
            this.account = accounts.computeIfAbsent(caller, _ -> new Account());
            this.streams = streams;
            this.idleBytes = idleBytes;
            this.evict = evict;
        }

        /** May evict this stream or others. */
        void setBacklog(long bytes) {
            synchronized (StreamBudget.this) {
                if (returned) {
                    return;
                }
                boolean grew = bytes > backlog;
                total.changeBacklog(this, bytes);
                account.changeBacklog(this, bytes);
                backlog = bytes;
                if (grew) {
                    makeRoom(account);
                }
            }
        }

        @Override
        public void dispose() {
            synchronized (StreamBudget.this) {
                if (returned) {
                    return;
                }
                setBacklog(0);
                returned = true;
                total.add(this, -1);
                account.add(this, -1);
                if (account.permits == 0) {
                    accounts.remove(caller);
                }
            }
        }
    }
}
