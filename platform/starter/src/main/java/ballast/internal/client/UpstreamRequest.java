package ballast.internal.client;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** What WebClient knows about a call and its connector cannot see: the URI template, and how the body is read. */
final class UpstreamRequest {
    private final String uriTag;
    private final Set<?> declinedWith;
    private volatile boolean readsInPieces;
    private volatile @Nullable UpstreamResponse response;

    private UpstreamRequest(String uriTag, Set<?> declinedWith) {
        this.declinedWith = declinedWith;
        this.uriTag = uriTag;
    }

    static UpstreamRequest of(ContextView context) {
        UpstreamRequest request = context.getOrDefault(UpstreamRequest.class, null);
        return request != null ? request : new UpstreamRequest(UriTags.NONE, Set.of());
    }

    String uriTag() {
        return uriTag;
    }

    /** Returns 422 for a status that this upstream uses to reject the call's input, and otherwise the status itself. */
    int meaningOf(int status) {
        return declinedWith.contains(status) ? 422 : status;
    }

    boolean readsInPieces() {
        return readsInPieces;
    }

    void readInPieces() {
        readsInPieces = true;
    }

    /** Null if a filter answered without calling the upstream. If a filter made several calls, the last one counts. */
    @Nullable
    UpstreamResponse response() {
        return response;
    }

    void answeredBy(UpstreamResponse response) {
        this.response = response;
    }

    /** The client's outermost filter. */
    record Recorder(String upstream, UriTags tags) implements ExchangeFilterFunction {
        private static final String URI_TEMPLATE = WebClient.class.getName() + ".uriTemplate";

        @Override
        public Mono<ClientResponse> filter(ClientRequest request, ExchangeFunction next) {
            UpstreamRequest known = new UpstreamRequest(
                    tags.of((String) request.attributes().get(URI_TEMPLATE)),
                    request.attributes().get(UpstreamClients.DECLINED_WITH) instanceof Set<?> statuses
                            ? statuses
                            : Set.of());
            return next.exchange(request)
                    .<ClientResponse>map(response -> new StrictResponse(response, upstream, known))
                    .contextWrite(context -> context.put(UpstreamRequest.class, known));
        }
    }
}
