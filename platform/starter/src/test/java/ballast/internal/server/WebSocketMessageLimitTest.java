package ballast.internal.server;

import static org.assertj.core.api.Assertions.assertThat;

import ballast.internal.settings.HttpSettings;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.web.reactive.config.DelegatingWebFluxConfiguration;
import org.springframework.web.reactive.config.WebFluxConfigurer;
import org.springframework.web.reactive.socket.server.WebSocketService;
import org.springframework.web.reactive.socket.server.support.HandshakeWebSocketService;
import org.springframework.web.reactive.socket.server.support.WebSocketHandlerAdapter;

class WebSocketMessageLimitTest {

    @Test
    void anApplicationsOwnServiceIsKept() {
        WebSocketService own = new HandshakeWebSocketService();
        new ReactiveWebApplicationContextRunner()
                .withBean(HttpSettings.class, () -> new Binder().bindOrCreate("none", HttpSettings.class))
                .withBean("own", WebFluxConfigurer.class, () -> new WebFluxConfigurer() {
                    @Override
                    public WebSocketService getWebSocketService() {
                        return own;
                    }
                })
                .withUserConfiguration(WebSocketMessageLimit.class, DelegatingWebFluxConfiguration.class)
                .run(context -> assertThat(
                                context.getBean(WebSocketHandlerAdapter.class).getWebSocketService())
                        .isSameAs(own));
    }
}
