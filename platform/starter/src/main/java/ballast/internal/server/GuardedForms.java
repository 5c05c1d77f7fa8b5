package ballast.internal.server;

import ballast.internal.core.Cause;
import ballast.internal.core.Problem;
import ballast.internal.core.RequestContext;
import org.springframework.core.codec.DecodingException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.http.codec.multipart.Part;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.util.MultiValueMap;
import org.springframework.util.StringUtils;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.ServerWebExchangeDecorator;
import org.springframework.web.server.adapter.DefaultServerWebExchange;
import org.springframework.web.server.i18n.AcceptHeaderLocaleContextResolver;
import org.springframework.web.server.session.WebSessionManager;
import reactor.core.publisher.Mono;

/** An exchange reads forms from the request that it was made with. This one reads them through the body's guard. */
final class GuardedForms extends ServerWebExchangeDecorator {

    private final ServerWebExchange reader;

    GuardedForms(ServerWebExchange guarded, ServerCodecConfigurer codecs) {
        super(guarded);
        WebSessionManager sessions = _ -> guarded.getSession();
        reader = new DefaultServerWebExchange(
                guarded.getRequest(), guarded.getResponse(), sessions, codecs, new AcceptHeaderLocaleContextResolver());
        RequestContext.of(guarded)
                .resources()
                .add(() -> reader.cleanupMultipart().subscribe());
    }

    static boolean areNeededFor(ServerHttpRequest request) {
        String type = request.getHeaders().getFirst(HttpHeaders.CONTENT_TYPE);
        return StringUtils.startsWithIgnoreCase(type, "multipart/")
                || StringUtils.startsWithIgnoreCase(type, MediaType.APPLICATION_FORM_URLENCODED_VALUE);
    }

    @Override
    public Mono<MultiValueMap<String, String>> getFormData() {
        return reader.getFormData().onErrorMap(GuardedForms::explain);
    }

    @Override
    public Mono<MultiValueMap<String, Part>> getMultipartData() {
        return reader.getMultipartData().onErrorMap(GuardedForms::explain);
    }

    /** Spring turns these into a 400 only for a {@code @RequestBody}. */
    private static Throwable explain(Throwable error) {
        boolean namelessPart = error instanceof IllegalStateException && "No name available".equals(error.getMessage());
        return error instanceof DecodingException || error instanceof IllegalArgumentException || namelessPart
                ? new Problem(Cause.BAD_REQUEST, "The form is malformed.", error)
                : error;
    }
}
