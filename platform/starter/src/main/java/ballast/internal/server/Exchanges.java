package ballast.internal.server;

import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.ServerHttpResponse;

/** What the steps of {@link RequestPath} need from an exchange. */
final class Exchanges {

    private Exchanges() {}

    static int status(ServerHttpResponse response) {
        HttpStatusCode status = response.getStatusCode();
        return status == null ? 200 : status.value();
    }
}
