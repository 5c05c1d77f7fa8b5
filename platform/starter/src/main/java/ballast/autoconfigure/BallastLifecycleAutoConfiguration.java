package ballast.autoconfigure;

import ballast.internal.lifecycle.Drain;
import ballast.internal.lifecycle.LimitsLog;
import ballast.internal.lifecycle.WarmUp;
import ballast.internal.settings.Settings;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.support.DefaultLifecycleProcessor;

/** Warms up before readiness, and drains before the listener closes. */
@AutoConfiguration
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
@Import({LimitsLog.class, WarmUp.class, Drain.class})
public final class BallastLifecycleAutoConfiguration {
    private BallastLifecycleAutoConfiguration() {}

    @Bean
    static BeanPostProcessor ballastFinishWithin(ObjectProvider<Settings> settings) {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessBeforeInitialization(Object bean, String name) {
                if (bean instanceof DefaultLifecycleProcessor processor) {
                    processor.setTimeoutForShutdownPhase(
                            WebServerApplicationContext.GRACEFUL_SHUTDOWN_PHASE,
                            settings.getObject().lifecycle().finish().toMillis());
                }
                return bean;
            }
        };
    }
}
