package ballast.internal.runtime;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;

/** For the handlers that count a connection's unanswered requests, and must agree on when one is answered. */
public final class HttpMessages {

    private HttpMessages() {}

    /** An interim reply, such as 100 Continue, ends nothing. */
    public static boolean endsReply(Object message) {
        boolean interim =
                message instanceof HttpResponse response && response.status().code() < 200;
        return message instanceof LastHttpContent && !interim;
    }

    public static boolean switchesToHttp2(Object message) {
        return message instanceof HttpResponse response
                && response.status().code() == 101
                && response.headers().contains(HttpHeaderNames.UPGRADE, "h2c", true);
    }

    public static boolean hasBody(HttpRequest request) {
        return HttpUtil.getContentLength(request, 0L) != 0
                || request.headers().contains(HttpHeaderNames.TRANSFER_ENCODING);
    }
}
