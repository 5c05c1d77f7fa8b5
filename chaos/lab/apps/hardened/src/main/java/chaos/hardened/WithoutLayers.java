package chaos.hardened;

import ballast.internal.runtime.RequestLoops;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.TracerProvider;
import java.util.List;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.http.codec.CodecCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;
import org.springframework.core.annotation.Order;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.security.web.server.MatcherSecurityWebFilterChain;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.security.web.server.util.matcher.ServerWebExchangeMatchers;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.netty.http.client.HttpClient;

/** Each profile takes one layer out, for the layers benchmark. The product has no such switches. */
@Configuration(proxyBeanMethods = false)
class WithoutLayers {

    @Bean
    @Order(0)
    @Profile("without-security")
    SecurityWebFilterChain emptyChain() {
        // Spring refuses a chain with no filter.
        return new MatcherSecurityWebFilterChain(
                ServerWebExchangeMatchers.anyExchange(), List.of((exchange, chain) -> chain.filter(exchange)));
    }

    @Bean
    @Profile("without-tracing")
    Tracer noTracer() {
        return TracerProvider.noop().get("none");
    }

    /** On the same loops and codecs as Ballast's, so that only the guards and their telemetry differ. */
    @Bean("directory")
    @Profile("without-resilience")
    WebClient plainClient(@Value("${DIRECTORY_URL}") String url, RequestLoops loops, List<CodecCustomizer> codecs) {
        return WebClient.builder()
                .baseUrl(url)
                .clientConnector(
                        new ReactorClientHttpConnector(HttpClient.create().runOn(loops.resources())))
                .codecs(configurer -> codecs.forEach(customizer -> customizer.customize(configurer)))
                .build();
    }
}
