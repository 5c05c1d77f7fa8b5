package ballast.internal.client;

import ballast.internal.core.Internals;
import ballast.internal.core.Memo;
import ballast.internal.core.Problems;
import ballast.internal.observation.HttpTelemetry;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.http.HttpMethod;
import org.springframework.http.ReactiveHttpOutputMessage;
import org.springframework.web.reactive.function.BodyInserter;
import org.springframework.web.reactive.function.BodyInserters;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.client.support.WebClientAdapter;
import org.springframework.web.service.invoker.HttpRequestValues;
import org.springframework.web.service.invoker.ReactiveHttpRequestValues;
import org.springframework.web.service.invoker.ReactorHttpExchangeAdapterDecorator;
import org.springframework.web.util.DefaultUriBuilderFactory;
import org.springframework.web.util.UriBuilder;
import reactor.core.publisher.Mono;

/**
 * Makes an HTTP interface's usual call, one value out and one back, straight through its client's filters and connector.
 * Its URI template is parsed once. Any other call goes through WebClient.
 */
final class InterfaceCalls extends ReactorHttpExchangeAdapterDecorator {

    // A method has a template for each combination of query parameters, and a list's length is its caller's choice.
    private static final int MAX_TEMPLATES = 256;
    private static final int MAX_TEMPLATE_LENGTH = 512;

    private record Template(UriBuilder builder, String text) {}

    private final String upstream;
    private final DefaultUriBuilderFactory uris;
    private final ExchangeFunction exchange;
    private final Memo<String, Template> templates = new Memo<>(MAX_TEMPLATES);

    InterfaceCalls(WebClient client, String upstream, String baseUrl) {
        super(WebClientAdapter.create(client));
        this.upstream = upstream;
        uris = new DefaultUriBuilderFactory(baseUrl);
        // WebClient has getters for neither.
        exchange = Internals.read(client, "filterFunctions", ExchangeFilterFunction.class)
                .apply(Internals.read(client, "exchangeFunction", ExchangeFunction.class));
    }

    @Override
    public <T> Mono<T> exchangeForBodyMono(HttpRequestValues call, ParameterizedTypeReference<T> type) {
        HttpMethod method = call.getHttpMethod();
        String path = call.getUriTemplate();
        if (method == null || path == null || path.length() > MAX_TEMPLATE_LENGTH || !isUsual(call)) {
            return super.exchangeForBodyMono(call, type);
        }
        Template template = templates.get(path, this::parse);
        ClientRequest.Builder request = ClientRequest.create(
                        method, template.builder().build(call.getUriVariables()))
                .headers(headers -> headers.putAll(call.getHeaders()))
                .attribute(Problems.UPSTREAM_NAME, upstream)
                .attribute(HttpTelemetry.URI_TEMPLATE, template.text())
                .attributes(attributes -> attributes.putAll(call.getAttributes()));
        Object body = call.getBodyValue();
        if (body != null) {
            request.body(inserter(body, call.getBodyValueType()));
        }
        return Mono.defer(() -> exchange.exchange(request.build()))
                .switchIfEmpty(Mono.error(() -> new IllegalStateException("A filter gave no response.")))
                .flatMap(response -> response.statusCode().value() >= 400 ? fail(response) : response.bodyToMono(type));
    }

    private static <T> Mono<T> fail(ClientResponse response) {
        return response.createException()
                .flatMap(failure -> response.releaseBody().onErrorComplete().then(Mono.error(failure)));
    }

    private static boolean isUsual(HttpRequestValues call) {
        return call.getUri() == null
                && call.getUriBuilderFactory() == null
                && call.getApiVersion() == null
                && call.getCookies().isEmpty()
                && !(call instanceof ReactiveHttpRequestValues reactive && reactive.getBodyPublisher() != null);
    }

    private Template parse(String path) {
        UriBuilder builder = uris.uriString(path);
        return new Template(builder, builder.toUriString());
    }

    @SuppressWarnings("unchecked") // The type is the value's own.
    private static BodyInserter<Object, ReactiveHttpOutputMessage> inserter(
            Object body, @Nullable ParameterizedTypeReference<?> type) {
        return type == null
                ? BodyInserters.fromValue(body)
                : BodyInserters.fromValue(body, (ParameterizedTypeReference<Object>) type);
    }
}
