package ballast.internal.client;

import static java.util.Objects.requireNonNullElseGet;
import static java.util.function.UnaryOperator.identity;

import ballast.internal.core.Internals;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.micrometer.observation.ObservationRegistry;
import io.netty.channel.ChannelOption;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.context.properties.bind.BindResult;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.env.Environment;
import org.springframework.http.client.ReactorResourceFactory;
import org.springframework.http.client.reactive.ClientHttpConnector;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.client.support.WebClientHttpServiceGroupConfigurer;
import reactor.netty.http.client.HttpClient;

/**
 * Guards the application's own clients: {@code WebClient} and {@code WebClient.Builder} beans, and HTTP service groups.
 * It acts last, as each client is built, so that whatever the application has set on the builder still applies.
 */
public final class SpringClients implements BeanPostProcessor, WebClientHttpServiceGroupConfigurer {
    private static final Logger log = LoggerFactory.getLogger(SpringClients.class);

    // Resolved at the first call. The meter registry or a span exporter may itself need a client.
    private final Supplier<UpstreamClients> clients;
    private final ObjectProvider<ReactorResourceFactory> resources;
    private final Binder binder;
    private final Set<Class<?>> unsupported = ConcurrentHashMap.newKeySet();

    public SpringClients(
            ObjectProvider<UpstreamClients> clients,
            ObjectProvider<ReactorResourceFactory> resources,
            Environment environment) {
        binder = Binder.get(environment);
        this.clients = SingletonSupplier.of(clients::getObject);
        this.resources = resources;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        // Any other class is a mock or a wrapper.
        if (bean instanceof WebClient.Builder builder
                && bean.getClass().getSimpleName().equals("DefaultWebClientBuilder")) {
            return guardOnBuild(builder);
        }
        if (bean instanceof WebClient client && bean.getClass().getSimpleName().equals("DefaultWebClient")) {
            return guard(client.mutate(), identity()).build();
        }
        return bean;
    }

    @Override
    public void configureGroups(Groups<WebClient.Builder> groups) {
        groups.forEachClient((group, builder) -> {
            guard(builder, client -> withTimeouts(group.name(), client));
        });
    }

    /** Boot gives a group a connector with these, and then replaces it with the one for all clients. */
    private HttpClient withTimeouts(String group, HttpClient client) {
        Function<String, BindResult<Duration>> setting = name -> binder.bind(
                ConfigurationPropertyName.adapt("spring.http.serviceclient." + group + "." + name, '.'),
                Bindable.of(Duration.class));
        HttpClient reading =
                setting.apply("read-timeout").map(client::responseTimeout).orElseGet(() -> client);
        return setting.apply("connect-timeout")
                .map(limit -> reading.option(ChannelOption.CONNECT_TIMEOUT_MILLIS, Math.toIntExact(limit.toMillis())))
                .orElseGet(() -> reading);
    }

    /** A client for calls that are safe to repeat whatever their method, and that get no credentials. */
    WebClient readOnly(@Nullable ClientHttpConnector connector) {
        WebClient.Builder builder = WebClient.builder();
        if (connector != null) {
            builder.clientConnector(connector);
        }
        replaceConnector(builder, Upstream.Kind.READ_ONLY, identity());
        return builder.build();
    }

    private WebClient.Builder guardOnBuild(WebClient.Builder builder) {
        ProxyFactory proxy = new ProxyFactory(builder);
        proxy.addAdvice((MethodInterceptor) call -> switch (call.getMethod().getName()) {
            case "build" -> guard(builder.clone(), identity()).build();
            case "clone" -> guardOnBuild(builder.clone());
            default -> call.proceed();
        });
        return (WebClient.Builder) proxy.getProxy();
    }

    @CanIgnoreReturnValue
    private WebClient.Builder guard(WebClient.Builder builder, UnaryOperator<HttpClient> adjust) {
        if (replaceConnector(builder, Upstream.Kind.PLAIN, adjust)) {
            builder.filter((request, next) -> clients.get().authorize(request, next));
        }
        return builder;
    }

    /** Spring has getters for neither the builder's connector nor the connector's client. */
    @CanIgnoreReturnValue
    private boolean replaceConnector(WebClient.Builder builder, Upstream.Kind kind, UnaryOperator<HttpClient> adjust) {
        Object connector = requireNonNullElseGet(
                Internals.readNullable(builder, "connector"),
                () -> new ReactorClientHttpConnector(resources.getObject(), identity()));
        if (connector instanceof ReactorClientHttpConnector lazy && !lazy.isRunning()) {
            lazy.start();
        }
        if (connector instanceof Upstream
                || connector instanceof OriginConnector
                || Internals.readNullable(builder, "exchangeFunction") != null) {
            return false;
        }
        if (connector.getClass() != ReactorClientHttpConnector.class
                || !(Internals.readNullable(connector, "httpClient") instanceof HttpClient client)) {
            if (unsupported.add(connector.getClass())) {
                log.warn(
                        "A WebClient that uses {} has no deadline or breaker. Those need Reactor Netty's connector.",
                        connector.getClass().getName());
            }
            return false;
        }
        builder.clientConnector(new OriginConnector(adjust.apply(client), kind, clients))
                .filters(filters -> filters.addFirst(UpstreamRequest::record))
                // Each call is measured below the filters, so Spring must not measure it again.
                .observationRegistry(ObservationRegistry.NOOP);
        return true;
    }
}
