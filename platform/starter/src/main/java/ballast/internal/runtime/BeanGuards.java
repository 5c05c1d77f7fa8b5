package ballast.internal.runtime;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.DestructionAwareBeanPostProcessor;
import org.springframework.core.Ordered;

/** Puts a guard in front of each bean of one type, Boot's or the team's. The bean keeps its class and its settings. */
public final class BeanGuards<T> implements DestructionAwareBeanPostProcessor, MeterBinder, Ordered {

    public interface Guard extends MethodInterceptor, AutoCloseable {
        /** Called later, since the registry may itself depend on the guarded bean. */
        default void bindTo(MeterRegistry registry) {}

        @Override
        void close();
    }

    public interface Factory<T> {
        /** Null leaves the bean as it is. */
        @Nullable
        Guard create(String name, T bean);
    }

    private final Class<T> type;
    private final Factory<T> factory;
    private final Map<String, Guard> guards = new ConcurrentHashMap<>();
    private final List<MeterRegistry> registries = new CopyOnWriteArrayList<>();

    public BeanGuards(Class<T> type, Factory<T> factory) {
        this.type = type;
        this.factory = factory;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        // A proxy leads to a bean that has been through here already.
        if (!type.isInstance(bean)
                || AopUtils.isAopProxy(bean)
                || Modifier.isFinal(bean.getClass().getModifiers())) {
            return bean;
        }
        Guard guard = factory.create(name, type.cast(bean));
        if (guard == null) {
            return bean;
        }
        guards.put(name, guard);
        registries.forEach(guard::bindTo);
        ProxyFactory proxy = new ProxyFactory(bean);
        proxy.setProxyTargetClass(true);
        // Skips the warning about final methods, which each guard has allowed for.
        proxy.setOptimize(true);
        proxy.addAdvice(guard);
        return proxy.getProxy(bean.getClass().getClassLoader());
    }

    @Override
    public boolean requiresDestruction(Object bean) {
        return type.isInstance(bean);
    }

    @Override
    public void postProcessBeforeDestruction(Object bean, String name) {
        Guard guard = guards.remove(name);
        if (guard != null) {
            guard.close();
        }
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        registries.add(registry);
        guards.values().forEach(guard -> guard.bindTo(registry));
    }

    /** Before other post-processors hide the bean in wrappers of their own. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }
}
