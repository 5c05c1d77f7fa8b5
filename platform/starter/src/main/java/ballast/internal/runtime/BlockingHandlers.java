package ballast.internal.runtime;

import ballast.internal.core.Internals;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.annotation.Order;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.support.ExecutorServiceAdapter;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.reactive.config.BlockingExecutionConfigurer;
import org.springframework.web.reactive.config.WebFluxConfigurer;
import reactor.core.scheduler.Schedulers;

/** Runs the controller methods that are expected to block on the blocking pool. */
// After Boot's configurer, whose executor of virtual threads has no bound, and before an application's own.
@Order(1)
public final class BlockingHandlers implements WebFluxConfigurer {

    private static final ScopedValue<Boolean> ON_POOL = ScopedValue.newInstance();

    private final boolean virtualThreads;

    public BlockingHandlers(boolean virtualThreads) {
        this.virtualThreads = virtualThreads;
    }

    @Override
    public void configureBlockingExecution(BlockingExecutionConfigurer blocking) {
        PoolExecutor pool = new PoolExecutor();
        // Spring has no getter for it, and a later configurer may yet replace it.
        SingletonSupplier<Boolean> ownExecutor =
                SingletonSupplier.of(() -> !pool.equals(Internals.readNullable(blocking, "executor")));
        blocking.setExecutor(pool)
                .setControllerMethodPredicate(method -> blocks(method, virtualThreads || ownExecutor.obtain()));
    }

    private static boolean blocks(HandlerMethod method, boolean mayBlock) {
        // springdoc reads the class path to build its description.
        if (method.getBeanType().getName().startsWith("org.springdoc.")) {
            return true;
        }
        // With virtual threads or an application's own executor, Spring lets any method block that returns no reactive
        // type.
        Class<?> returned = method.getReturnType().getParameterType();
        return mayBlock && ReactiveAdapterRegistry.getSharedInstance().getAdapter(returned) == null;
    }

    /**
     * Spring schedules a request twice. If it is already on a pool thread it stays there, and is not queued or refused
     * again.
     */
    private static void runOnPool(Runnable task) {
        if (ON_POOL.isBound()) {
            task.run();
        } else {
            Schedulers.boundedElastic()
                    .schedule(() -> ScopedValue.where(ON_POOL, true).run(task));
        }
    }

    /** An ExecutorService, since Reactor logs a stack trace for each refusal by a plain Executor. */
    private static final class PoolExecutor extends ExecutorServiceAdapter implements AsyncTaskExecutor {
        PoolExecutor() {
            super(BlockingHandlers::runOnPool);
        }
    }
}
