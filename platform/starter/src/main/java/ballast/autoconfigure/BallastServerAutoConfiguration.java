package ballast.autoconfigure;

import ballast.internal.core.ProblemReporter;
import ballast.internal.runtime.BlockingHandlers;
import ballast.internal.server.BareErrors;
import ballast.internal.server.BeforeHandler;
import ballast.internal.server.ConnectionLimits;
import ballast.internal.server.EarlyRefusals;
import ballast.internal.server.ErrorCors;
import ballast.internal.server.Http2Limits;
import ballast.internal.server.OwnErrorHandlers;
import ballast.internal.server.RequestPath;
import ballast.internal.server.RouteProbe;
import ballast.internal.server.SecurityCors;
import ballast.internal.server.Streams;
import ballast.internal.server.WebSocketMessageLimit;
import io.micrometer.observation.ObservationRegistry;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.reactor.netty.NettyReactiveWebServerFactory;
import org.springframework.boot.thread.Threading;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.boot.webflux.autoconfigure.WebHttpHandlerBuilderCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.security.web.server.SecurityWebFilterChain;

/** The path that each request takes, and the limits on its connection. */
@AutoConfiguration
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
@Import({
    RequestPath.class,
    BeforeHandler.class,
    ProblemReporter.class,
    OwnErrorHandlers.class,
    BareErrors.class,
    EarlyRefusals.class,
    ErrorCors.class,
    RouteProbe.class,
    ConnectionLimits.class,
    Http2Limits.class,
    Streams.class,
    WebSocketMessageLimit.class
})
public final class BallastServerAutoConfiguration {

    /** Unordered, so it runs after Boot's customizer, which would put its own decoder limits back. */
    @Bean
    WebServerFactoryCustomizer<NettyReactiveWebServerFactory> ballastConnectionLimits(ConnectionLimits limits) {
        return factory -> factory.addServerCustomizers(limits::apply);
    }

    @Bean
    BlockingHandlers ballastBlockingHandlers(Environment environment) {
        return new BlockingHandlers(Threading.VIRTUAL.isActive(environment));
    }

    /** The request path measures requests, so Spring must not measure them a second time. */
    @Bean
    WebHttpHandlerBuilderCustomizer ballastWithoutServerObservations() {
        return builder -> builder.observationRegistry(ObservationRegistry.NOOP);
    }

    /**
     * The request path limits bodies by route, so this server's codecs need no limit of their own. Clients and the
     * management port keep theirs.
     */
    @Bean
    @ConditionalOnProperty(name = "spring.http.codecs.max-in-memory-size", havingValue = "-1", matchIfMissing = true)
    static BeanPostProcessor ballastBodyLimits() {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                if (bean instanceof ServerCodecConfigurer codecs) {
                    codecs.defaultCodecs().maxInMemorySize(-1);
                }
                return bean;
            }
        };
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(SecurityWebFilterChain.class)
    @Import(SecurityCors.class)
    static final class WithSecurity {}
}
