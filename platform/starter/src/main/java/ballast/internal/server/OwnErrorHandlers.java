package ballast.internal.server;

import ballast.internal.core.Problem;
import ballast.internal.core.Problems;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.webflux.error.DefaultErrorAttributes;
import org.springframework.boot.webflux.error.ErrorAttributes;
import org.springframework.boot.webflux.error.ErrorWebExceptionHandler;
import org.springframework.context.ApplicationContext;
import org.springframework.http.server.reactive.observation.ServerRequestObservationContext;
import org.springframework.web.reactive.function.client.WebClientException;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebExceptionHandler;
import reactor.core.publisher.Mono;

/** Lets an application that has its own error replies keep them, for every failure but Ballast's own. */
public final class OwnErrorHandlers {

    private final List<WebExceptionHandler> handlers;

    OwnErrorHandlers(
            ObjectProvider<WebExceptionHandler> beans,
            ObjectProvider<ErrorAttributes> attributes,
            ApplicationContext context) {
        // Boot's handler counts as the application's own if the application has custom ErrorAttributes.
        boolean ownAttributes = attributes.stream().anyMatch(bean -> bean.getClass() != DefaultErrorAttributes.class);
        boolean ownPages = ErrorPages.existIn(context);
        handlers = beans.orderedStream()
                .<WebExceptionHandler>mapMulti((bean, own) -> {
                    if (ownAttributes || !bean.getClass().getName().startsWith("org.springframework.")) {
                        own.accept(bean);
                    } else if (ownPages && bean instanceof ErrorWebExceptionHandler) {
                        own.accept(new ErrorPages(bean));
                    }
                })
                .toList();
    }

    Mono<Void> around(Mono<Void> request, ServerWebExchange exchange) {
        Mono<Void> handled = request;
        for (WebExceptionHandler handler : handlers) {
            handled = handled.onErrorResume(OwnErrorHandlers::isTheApplications, error -> {
                ServerRequestObservationContext.recordHandledException(exchange.getAttributes(), error);
                return handler.handle(exchange, error);
            });
        }
        return handled;
    }

    private static boolean isTheApplications(Throwable error) {
        return error instanceof WebClientException
                || (Problems.find(error, Problem.class) == null
                        && Problems.find(error, RejectedExecutionException.class) == null);
    }
}
