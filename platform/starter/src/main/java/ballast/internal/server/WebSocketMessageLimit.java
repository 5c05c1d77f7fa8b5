package ballast.internal.server;

import ballast.internal.settings.HttpSettings;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.web.reactive.config.WebFluxConfigurer;
import org.springframework.web.reactive.socket.server.WebSocketService;
import org.springframework.web.reactive.socket.server.support.HandshakeWebSocketService;
import org.springframework.web.reactive.socket.server.upgrade.ReactorNettyRequestUpgradeStrategy;
import reactor.netty.http.server.WebsocketServerSpec;

/** Sets Spring's limit on a WebSocket message, unless the application has a {@link WebSocketService} of its own. */
public final class WebSocketMessageLimit implements WebFluxConfigurer {

    private final int maxBytes;
    private final ObjectProvider<WebFluxConfigurer> configurers;

    WebSocketMessageLimit(HttpSettings http, ObjectProvider<WebFluxConfigurer> configurers) {
        this.maxBytes = Math.toIntExact(http.maxWebsocketMessage().toBytes());
        this.configurers = configurers;
    }

    @Override
    public @Nullable WebSocketService getWebSocketService() {
        boolean hasOwn = configurers.stream()
                .anyMatch(other -> !(other instanceof WebSocketMessageLimit) && other.getWebSocketService() != null);
        return hasOwn
                ? null
                : new HandshakeWebSocketService(new ReactorNettyRequestUpgradeStrategy(
                        () -> WebsocketServerSpec.builder().maxFramePayloadLength(maxBytes)));
    }
}
