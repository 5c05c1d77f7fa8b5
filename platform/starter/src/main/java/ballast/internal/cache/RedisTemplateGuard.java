package ballast.internal.cache;

import ballast.internal.core.SharedCalls;
import ballast.internal.core.Traces;
import ballast.internal.runtime.BeanGuards;
import io.netty.channel.EventLoop;
import java.lang.reflect.Proxy;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.data.redis.core.ReactiveRedisOperations;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.ContextView;

/**
 * Hands a reactive template's replies to each request on its own loop and in its trace. They arrive on Lettuce's thread,
 * where one handler that blocks would hold up every reply.
 */
public final class RedisTemplateGuard implements BeanGuards.Guard {

    private static final String PACKAGE = ReactiveRedisOperations.class.getPackageName();

    private RedisTemplateGuard() {}

    /**
     * Null for a team's subclass, whose final methods would run on the proxy and find its fields empty. Spring's two,
     * {@code delete} and {@code unlink}, read no field.
     */
    public static @Nullable RedisTemplateGuard of(Object template) {
        return template.getClass().getPackageName().equals(PACKAGE) ? new RedisTemplateGuard() : null;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
        // A subscription is often shared, and outlives the request that began it.
        return call.getMethod().getName().startsWith("listen")
                ? call.proceed()
                : guard(call.proceed(), call.getMethod().getReturnType());
    }

    private static @Nullable Object guard(@Nullable Object result, Class<?> declared) {
        return switch (result) {
            case Mono<?> reply -> backToRequest(reply);
            case Flux<?> replies -> backToRequest(replies);
            case Object operations
            when isOperations(declared) ->
                Proxy.newProxyInstance(
                        declared.getClassLoader(),
                        new Class<?>[] {declared},
                        (_, method, arguments) -> guard(
                                AopUtils.invokeJoinpointUsingReflection(operations, method, arguments),
                                method.getReturnType()));
            case null, default -> result;
        };
    }

    private static <T> Mono<T> backToRequest(Mono<T> reply) {
        return Traces.carry(Mono.deferContextual(context -> reply.publishOn(loopOf(context))));
    }

    private static <T> Flux<T> backToRequest(Flux<T> replies) {
        return Traces.carry(Flux.deferContextual(context -> replies.publishOn(loopOf(context))));
    }

    private static Scheduler loopOf(ContextView context) {
        EventLoop loop = SharedCalls.loopOf(context);
        return loop == null ? Schedulers.immediate() : Schedulers.fromExecutor(loop);
    }

    /** What {@code opsForValue()} and the like return. */
    private static boolean isOperations(Class<?> type) {
        return type.isInterface() && type.getPackageName().equals(PACKAGE);
    }

    @Override
    public void close() {}
}
