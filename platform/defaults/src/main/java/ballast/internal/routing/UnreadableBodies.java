package ballast.internal.routing;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.InvalidMediaTypeException;
import org.springframework.util.StringUtils;
import org.springframework.web.ErrorResponseException;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/**
 * Refuses a body in an encoding or a charset that no handler could read. It runs after Spring Security, so that an
 * unauthenticated caller gets a 401, and after the team's filters, which may decompress a body.
 */
@Order(Ordered.LOWEST_PRECEDENCE)
public final class UnreadableBodies implements WebFilter {

    // Enough for any real name of an encoding or a charset.
    private static final int MAX_QUOTED = 40;

    private static final Pattern CHARSET = Pattern.compile(";\\s*+charset=([^;]*)", Pattern.CASE_INSENSITIVE);

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        HttpHeaders headers = exchange.getRequest().getHeaders();
        if (headers.getContentLength() > 0 || headers.containsHeader(HttpHeaders.TRANSFER_ENCODING)) {
            requireUncompressed(headers);
            requireKnownCharset(headers);
        }
        return chain.filter(exchange);
    }

    private static void requireUncompressed(HttpHeaders headers) {
        for (String header : headers.getOrEmpty(HttpHeaders.CONTENT_ENCODING)) {
            for (String encoding : StringUtils.tokenizeToStringArray(header, ",")) {
                if (!encoding.equalsIgnoreCase("identity")) {
                    ErrorResponseException refusal = unsupported("Content-Encoding", encoding);
                    // RFC 9110, 12.5.3: this header distinguishes an unsupported encoding from an unsupported media
                    // type.
                    refusal.getHeaders().set(HttpHeaders.ACCEPT_ENCODING, "identity");
                    throw refusal;
                }
            }
        }
    }

    /** Spring would read such a form as empty. Any other fault in the type is left to whatever reads the body. */
    private static void requireKnownCharset(HttpHeaders headers) {
        try {
            headers.getContentType();
        } catch (InvalidMediaTypeException invalid) {
            Matcher charset = CHARSET.matcher(invalid.getMediaType());
            if (charset.find()) {
                throw unsupported("Content-Type with charset", charset.group(1));
            }
        }
    }

    private static ErrorResponseException unsupported(String what, String name) {
        ErrorResponseException refusal = new ErrorResponseException(HttpStatus.UNSUPPORTED_MEDIA_TYPE);
        refusal.setDetail("The %s %s is not supported.".formatted(what, StringUtils.truncate(name, MAX_QUOTED)));
        return refusal;
    }
}
