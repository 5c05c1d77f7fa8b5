package ballast.internal.security;

import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/**
 * The headers that Spring Security sends by default, in one step where its writers take a dozen. A header that a
 * handler sets, or that a team configures with {@code http.headers(...)}, wins.
 */
public final class SafeHeaders implements WebFilter {

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        // Read now, since the response headers are inaccessible once the deadline has passed.
        HttpHeaders headers = exchange.getResponse().getHeaders();
        exchange.getResponse().beforeCommit(() -> {
            if (!HttpStatus.NOT_MODIFIED.equals(exchange.getResponse().getStatusCode())) {
                setIfAbsent(headers, HttpHeaders.CACHE_CONTROL, "no-store");
            }
            setIfAbsent(headers, "X-Content-Type-Options", "nosniff");
            setIfAbsent(headers, "X-Frame-Options", "DENY");
            setIfAbsent(headers, "Referrer-Policy", "no-referrer");
            if ("https".equals(exchange.getRequest().getURI().getScheme())) {
                setIfAbsent(headers, "Strict-Transport-Security", "max-age=31536000 ; includeSubDomains");
            }
            return Mono.empty();
        });
        return chain.filter(exchange);
    }

    private static void setIfAbsent(HttpHeaders headers, String name, String value) {
        if (!headers.containsHeader(name)) {
            headers.add(name, value);
        }
    }
}
