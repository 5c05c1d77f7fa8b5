package ballast.internal.dns;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import ballast.internal.dns.DnsClient.Failed;
import ballast.internal.dns.DnsClient.Found;
import ballast.internal.dns.DnsClient.NoSuchHost;
import io.netty.channel.EventLoop;
import io.netty.resolver.InetNameResolver;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import io.netty.util.concurrent.PromiseNotifier;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Hedges DNS queries: sends another soon without cancelling the earlier ones, and takes the first answer. A short
 * time-out alone would always fail with a slow name server. All state is confined to one event loop.
 */
final class RetryingResolver extends InetNameResolver {

    // The usual time-out for one query, in resolv.conf and in Reactor Netty.
    static final Duration GIVE_UP_AFTER = Duration.ofSeconds(5);
    // The retry interval until each client has been tried once. A nearby name server answers in a few milliseconds.
    private static final Duration FIRST_RETRIES = Duration.ofMillis(150);
    // Short enough to detect recovery within one call's time-out, without adding much load to the name server.
    private static final Duration LATER_RETRIES = Duration.ofMillis(500);
    // When to use the last good answer: after the TCP attempt, and early enough to leave a call most of its 2 s.
    private static final Duration FALL_BACK_AFTER = Duration.ofMillis(750);

    private final List<DnsClient> clients;
    private final LastGoodAnswers lastGood;
    private final Map<String, Lookup> inFlight = new HashMap<>();

    RetryingResolver(EventLoop loop, List<DnsClient> clients, LastGoodAnswers lastGood) {
        super(loop);
        this.clients = clients;
        this.lastGood = lastGood;
    }

    @Override
    protected void doResolve(String host, Promise<InetAddress> promise) {
        Future<List<InetAddress>> all = resolveAll(host);
        all.addListener(_ -> {
            if (all.isSuccess()) {
                promise.trySuccess(all.getNow().getFirst());
            } else {
                promise.tryFailure(all.cause());
            }
        });
    }

    @Override
    protected void doResolveAll(String host, Promise<List<InetAddress>> promise) {
        executor().execute(() -> {
            Lookup lookup = inFlight.get(host);
            if (lookup == null) {
                lookup = new Lookup(host);
                lookup.start();
            }
            lookup.result.addListener(new PromiseNotifier<>(false, promise));
        });
    }

    /** Carries on after its callers have been given the last good answer, so that later ones get the new one. */
    private final class Lookup {

        private final String host;
        private final Promise<List<InetAddress>> result = executor().newPromise();
        private final List<Future<?>> timers = new ArrayList<>();
        private int attempts;
        private int failures;
        private boolean ended;

        Lookup(String host) {
            this.host = host;
        }

        void start() {
            inFlight.put(host, this);
            schedule(FALL_BACK_AFTER, this::fallBack);
            schedule(GIVE_UP_AFTER, () -> giveUp(new UnknownHostException("No name server answered for " + host)));
            attempt();
        }

        private void attempt() {
            DnsClient client = clients.get(attempts++ % clients.size());
            schedule(attempts < clients.size() ? FIRST_RETRIES : LATER_RETRIES, this::attempt);
            client.resolve(host, this::onResult);
        }

        private void onResult(DnsClient.Result attempt) {
            if (ended) {
                return;
            }
            switch (attempt) {
                case Found(List<InetAddress> addresses) -> {
                    end();
                    lastGood.put(host, addresses);
                    result.trySuccess(addresses);
                }
                case NoSuchHost(Throwable error) -> {
                    end();
                    lastGood.remove(host);
                    result.tryFailure(error);
                }
                case Failed(Throwable error) -> {
                    if (++failures == attempts && attempts >= clients.size()) {
                        giveUp(error);
                    }
                }
            }
        }

        private void fallBack() {
            List<InetAddress> addresses = lastGood.fallBack(host);
            if (addresses != null) {
                result.trySuccess(addresses);
            }
        }

        private void giveUp(Throwable error) {
            end();
            fallBack();
            result.tryFailure(error);
        }

        private void end() {
            ended = true;
            inFlight.remove(host);
            timers.forEach(timer -> timer.cancel(false));
        }

        private void schedule(Duration delay, Runnable task) {
            timers.add(executor().schedule(task, delay.toNanos(), NANOSECONDS));
        }
    }
}
