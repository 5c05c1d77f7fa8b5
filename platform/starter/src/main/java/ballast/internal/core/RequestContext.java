package ballast.internal.core;

import io.netty.channel.EventLoop;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.ContextKey;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.scheduler.Scheduler;
import reactor.util.context.ContextView;

/** One request, as the code below the handler sees it. It is in the Reactor context and in the trace's context. */
public final class RequestContext {

    /** Carries the milliseconds that the caller is still willing to wait, both in and out. */
    public static final String TIMEOUT_HEADER = "X-Request-Timeout-Ms";

    /** Lets a caller lower its request's priority, and carries that on to upstreams. */
    public static final String PRIORITY_HEADER = "X-Request-Priority";

    private static final ContextKey<RequestContext> KEY = ContextKey.named("ballast.request");

    private final Context trace;
    private final @Nullable String amznTraceId;
    private final @Nullable InetSocketAddress client;
    private final Disposable.Composite resources = Disposables.composite();

    private final UploadTime upload = new UploadTime();
    private final long startedAt = System.nanoTime();
    private volatile long deadline = startedAt;
    private volatile long handlingSince = startedAt;
    private volatile boolean succeeded;
    private volatile boolean shortened;
    private volatile long waitedNanos = -1;
    private volatile boolean streaming;
    private volatile Priority routePriority = Priority.NORMAL;
    private volatile Priority priority = Priority.NORMAL;
    private volatile @Nullable String subject;
    private volatile Pressure loopPressure = Pressure.NONE;
    private volatile boolean declaredBlocking;
    private volatile @Nullable Object route;
    private volatile @Nullable Scheduler scheduler;
    private volatile @Nullable EventLoop loop;
    private volatile Runnable onAnswer = () -> {};
    private volatile @Nullable Problem problem;

    public RequestContext(Context trace, @Nullable String amznTraceId, @Nullable InetSocketAddress client) {
        this.trace = trace.with(KEY, this);
        this.amznTraceId = amznTraceId;
        this.client = client;
    }

    /** Null outside a request, and in a call that several requests share. */
    public static @Nullable RequestContext of(ContextView context) {
        return context.getOrDefault(RequestContext.class, null);
    }

    public static RequestContext of(ServerWebExchange exchange) {
        return exchange.getRequiredAttribute(RequestContext.class.getName());
    }

    /** Null on the management port. */
    public static @Nullable RequestContext find(ServerWebExchange exchange) {
        return exchange.getAttribute(RequestContext.class.getName());
    }

    public void attachTo(ServerWebExchange exchange) {
        exchange.getAttributes().put(RequestContext.class.getName(), this);
    }

    /** The request that this thread is working for. */
    public static @Nullable RequestContext current() {
        return in(Context.current());
    }

    static @Nullable RequestContext in(Context trace) {
        return trace.get(KEY);
    }

    public Context trace() {
        return trace;
    }

    public @Nullable String amznTraceId() {
        return amznTraceId;
    }

    public @Nullable InetSocketAddress client() {
        return client;
    }

    /** The caller's identity for fair sharing: its token's subject or client, or else its address. */
    public String caller() {
        String known = subject;
        return known != null ? known : address();
    }

    public String address() {
        return client == null ? "unknown" : client.getHostString();
    }

    public boolean isAuthenticated() {
        return subject != null;
    }

    public void authenticatedAs(String name) {
        subject = name;
    }

    /** @param asked the priority that the caller requested, which applies only if it is lower */
    public void prioritize(Priority ofRoute, @Nullable String asked) {
        routePriority = ofRoute;
        priority = ofRoute.loweredTo(asked);
    }

    public Priority priority() {
        return priority;
    }

    public Priority routePriority() {
        return routePriority;
    }

    public void cameThrough(Pressure ofLoop) {
        loopPressure = ofLoop;
    }

    public Pressure loopPressure() {
        return loopPressure;
    }

    public void declareBlocking() {
        declaredBlocking = true;
    }

    public boolean isDeclaredBlocking() {
        return declaredBlocking;
    }

    /** Names the route to hold responsible if this request blocks its loop. */
    public void handledBy(Object route) {
        this.route = route;
    }

    public @Nullable Object route() {
        return route;
    }

    public void arrivedOn(EventLoop loop) {
        this.loop = loop;
    }

    /** The loop of the request's connection. */
    public @Nullable EventLoop loop() {
        return loop;
    }

    /** From now on, {@link Traces#carry} hands this request's signals to the application on that scheduler. */
    public void continueOn(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    public @Nullable Scheduler scheduler() {
        return scheduler;
    }

    /** Disposed when the request ends, however it ends. Anything added later is disposed at once. */
    public Disposable.Composite resources() {
        return resources;
    }

    /** @param status what the caller got, or zero if it hung up before the end */
    public void end(int status) {
        succeeded = status > 0 && status < 400 && !streaming && problem == null;
        resources.dispose();
    }

    public boolean hasEnded() {
        return resources.isDisposed();
    }

    /** Whether the request ended with a complete, non-error reply. Only those are valid latency samples. */
    public boolean succeeded() {
        return succeeded;
    }

    /** When the body had arrived, on the clock of {@link System#nanoTime()}. */
    public long handlingSince() {
        return handlingSince;
    }

    public long elapsedNanos() {
        return System.nanoTime() - startedAt;
    }

    /** How long the caller waited for its reply to begin, not counting its own upload. */
    public long waitedNanos() {
        if (waitedNanos >= 0) {
            return waitedNanos;
        }
        long now = elapsedNanos();
        return now - upload.until(now);
    }

    public void startDeadline(Duration allowed, boolean shortenedByCaller) {
        handlingSince = System.nanoTime();
        deadline = handlingSince + allowed.toNanos();
        shortened = shortenedByCaller;
    }

    /** Whether the handler is reading a body that has not all arrived. */
    public boolean isUploading() {
        return upload.isUnderWay();
    }

    public void setUploading(boolean uploading) {
        upload.setUnderWay(uploading, elapsedNanos());
    }

    public Duration timeLeft() {
        return Duration.ofNanos(deadline - System.nanoTime());
    }

    public boolean isShortenedByCaller() {
        return shortened;
    }

    /** Marks the reply as streaming. An idle time-out then applies instead of the deadline. */
    public void startStreaming() {
        streaming = true;
    }

    /** Runs when the reply or the failure is known, before any of it is sent. It may run again later. */
    public void onAnswer(Runnable action) {
        onAnswer = action;
    }

    public void answering() {
        waitedNanos = waitedNanos();
        onAnswer.run();
    }

    public boolean isStreaming() {
        return streaming;
    }

    public void failedWith(Problem problem) {
        this.problem = problem;
        answering();
    }

    public @Nullable Problem problem() {
        return problem;
    }
}
