package ballast.internal.database;

import ballast.internal.core.Problem;
import ballast.internal.core.RequestContext;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.R2dbcTransientResourceException;
import io.r2dbc.spi.ValidationDepth;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** One use of an R2DBC connection. {@link R2dbcProxy} tells it what happens there. */
final class R2dbcCall extends DatabaseCall {

    private final DatabaseCalls calls;
    private final CompletableFuture<Connection> result = new CompletableFuture<>();
    private final AtomicBoolean released = new AtomicBoolean();
    private volatile @Nullable Connection connection;
    private volatile boolean dropped;
    private volatile boolean used;
    private volatile boolean unanswered;
    private volatile boolean cancelled;

    private R2dbcCall(@Nullable RequestContext request, DatabaseCalls calls) {
        super(request);
        this.calls = calls;
    }

    static Mono<Connection> acquire(ConnectionFactory pool, DatabaseCalls calls) {
        return new Mono<>() {
            @Override
            public void subscribe(CoreSubscriber<? super Connection> caller) {
                new R2dbcCall(RequestContext.of(caller.currentContext()), calls).acquire(pool, caller);
            }
        };
    }

    /** Whoever completes the result first decides, so a connection that meets a refusal or a cancellation is closed. */
    private void acquire(ConnectionFactory pool, CoreSubscriber<? super Connection> caller) {
        Mono.fromFuture(result)
                .doOnCancel(() -> dropped = true)
                .doOnDiscard(
                        Connection.class,
                        unused -> R2dbcHealthCheck.close(unused).subscribe())
                .subscribe(caller);
        Problem refusal = calls.admit(this);
        if (refusal != null) {
            refuse(refusal);
            return;
        }
        // Not the subscriber's own callback, which drops a value that arrives as it is being disposed.
        Disposable acquisition = Mono.<Connection>defer(() -> Mono.from(pool.create()))
                .doOnNext(this::deliver)
                .map(_ -> true)
                .subscribe(null, result::completeExceptionally, null, caller.currentContext());
        result.whenComplete((_, error) -> {
            if (error != null) {
                calls.ended(this);
                acquisition.dispose();
            }
        });
    }

    private void deliver(Connection pooled) {
        connection = pooled;
        calls.acquired(this);
        Connection proxy = R2dbcProxy.of(pooled, this);
        if (!result.complete(proxy)) {
            R2dbcHealthCheck.close(proxy).subscribe();
        }
    }

    @Override
    void refuse(Problem problem) {
        result.completeExceptionally(new R2dbcTransientResourceException(problem.detail(), problem));
    }

    void used() {
        used = true;
    }

    void sent() {
        unanswered = true;
        cancelled = false;
    }

    void answered() {
        unanswered = false;
        suspect = false;
        calls.answered();
    }

    void failed() {
        unanswered = false;
    }

    void cancelled() {
        cancelled = true;
    }

    /**
     * A cancelled query runs on, and the connection's next user would wait behind it. So the connection goes back to
     * the pool only once it answers again, which the caller does not wait for.
     */
    Mono<Void> close(Connection pooled) {
        return Mono.defer(() -> {
            if (!unanswered || released.get()) {
                return release(pooled);
            }
            cancelled = true;
            Mono.from(pooled.validate(ValidationDepth.REMOTE))
                    .then()
                    .onErrorComplete()
                    .then(release(pooled))
                    .onErrorComplete()
                    .subscribe();
            return Mono.empty();
        });
    }

    private Mono<Void> release(Connection pooled) {
        return Mono.defer(() -> {
            calls.ended(this);
            return released.getAndSet(true) ? Mono.empty() : Mono.from(pooled.close());
        });
    }

    /**
     * The pool takes a connection back when its acquisition is cancelled, however late, and some code relies on that.
     * It would do so in mid-query or mid-transaction, so here the connection is discarded instead.
     */
    @Override
    boolean isLeaked() {
        return (dropped && cancelled) || (request != null && request.hasEnded() && (dropped || !used));
    }

    @Override
    boolean isAbandoned() {
        return (unanswered && cancelled) || (request != null && request.hasEnded());
    }

    @Override
    void abort() {
        Connection pooled = connection;
        // Once released, it may be another call's.
        if (pooled != null && !released.getAndSet(true)) {
            calls.ended(this);
            R2dbcHealthCheck.discard(pooled).subscribe();
        }
    }
}
