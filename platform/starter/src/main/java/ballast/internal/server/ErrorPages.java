package ballast.internal.server;

import java.io.IOException;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.web.WebProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebExceptionHandler;
import reactor.core.publisher.Mono;

/** Lets Boot's handler show the application's error pages, such as {@code static/error/404.html}, to browsers. */
record ErrorPages(WebExceptionHandler boots) implements WebExceptionHandler {

    static boolean existIn(ApplicationContext context) {
        WebProperties web = context.getBeanProvider(WebProperties.class).getIfAvailable(WebProperties::new);
        return Stream.concat(Stream.of(web.getResources().getStaticLocations()), Stream.of("classpath:/templates/"))
                .anyMatch(location -> hasPages(context, location));
    }

    private static boolean hasPages(ApplicationContext context, String location) {
        try {
            return context.getResources(location + "error/*.*").length > 0;
        } catch (IOException _) {
            // There is no such directory.
            return false;
        }
    }

    @Override
    public Mono<Void> handle(ServerWebExchange exchange, Throwable error) {
        String accept = exchange.getRequest().getHeaders().getFirst(HttpHeaders.ACCEPT);
        boolean browser = accept != null && accept.startsWith(MediaType.TEXT_HTML_VALUE);
        return browser ? boots.handle(exchange, error) : Mono.error(error);
    }
}
