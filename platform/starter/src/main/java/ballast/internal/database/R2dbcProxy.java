package ballast.internal.database;

import ballast.internal.core.Traces;
import io.r2dbc.spi.Batch;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.Result;
import io.r2dbc.spi.Statement;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.SignalType;

/**
 * Stands for a connection and its statements and results. Their signals come on the driver's threads, so it makes the
 * request's trace current for each. It keeps the driver's own interfaces, which a team may cast to.
 */
final class R2dbcProxy implements InvocationHandler {

    private static final ClassValue<Class<?>[]> INTERFACES = new ClassValue<>() {
        @Override
        protected Class<?>[] computeValue(Class<?> type) {
            return ClassUtils.getAllInterfacesForClassAsSet(type).stream()
                    .filter(candidate -> Modifier.isPublic(candidate.getModifiers()))
                    .toArray(Class<?>[]::new);
        }
    };

    // All that Spring's transaction manager asks of a connection before it takes charge of it.
    private static final Set<String> BEGINNING = Set.of("isAutoCommit", "beginTransaction", "toString");

    private final Object target;
    private final R2dbcCall call;

    private R2dbcProxy(Object target, R2dbcCall call) {
        this.target = target;
        this.call = call;
    }

    static Connection of(Connection connection, R2dbcCall call) {
        return (Connection) proxy(connection, call);
    }

    private static Object proxy(Object target, R2dbcCall call) {
        Class<?> type = target.getClass();
        return Proxy.newProxyInstance(type.getClassLoader(), INTERFACES.get(type), new R2dbcProxy(target, call));
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] arguments)
            throws Throwable {
        if (method.getName().equals("equals") && arguments != null) {
            return proxy == arguments[0];
        }
        if (target instanceof Connection && !BEGINNING.contains(method.getName())) {
            call.used();
        }
        if (target instanceof Connection connection && method.getName().equals("close")) {
            return Traces.carry(call.close(connection));
        }
        Object result;
        try {
            result = method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
        return switch (result) {
            case Statement _, Batch _, Result _ -> result == target ? proxy : proxy(result, call);
            case Mono<?> mono -> Mono.fromDirect(observe(mono, method));
            case Publisher<?> publisher
            when method.getReturnType().isAssignableFrom(Flux.class) -> observe(publisher, method);
            case null, default -> result;
        };
    }

    /** Only a result's own signals count as an answer, since a driver may hand it out before sending the statement. */
    private Flux<?> observe(Publisher<?> publisher, Method method) {
        Flux<Object> signals = Flux.from(publisher);
        Flux<Object> observed = switch (target) {
            case Statement _, Batch _ ->
                signals.doFirst(call::sent)
                        .doOnError(_ -> call.failed())
                        .doOnCancel(call::cancelled)
                        .map(result -> proxy(result, call));
            case Result _ ->
                signals.doFirst(call::sent)
                        .doOnNext(_ -> call.answered())
                        .doOnComplete(call::answered)
                        .doOnError(_ -> call.failed())
                        .doOnCancel(call::cancelled);
            // Spring's transaction manager does not close a connection whose BEGIN was cancelled.
            case Connection _
            when method.getName().equals("beginTransaction") ->
                signals.doOnComplete(call::used).doFinally(signal -> {
                    if (signal == SignalType.CANCEL) {
                        call.abort();
                    }
                });
            default -> signals;
        };
        return Traces.carry(observed);
    }
}
