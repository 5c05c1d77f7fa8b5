package ballast.parity;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.zip.GZIPInputStream;
import org.springframework.core.env.Environment;

/** Sends the requests of a script, in order and with cookies, and notes the replies without what must vary. */
final class Visit {

    /**
     * @param call a method and a path. One under {@code /manage} goes to the management port.
     * @param expected a part of what plain Boot answers, so that two equal failures cannot pass
     */
    record Step(String feature, String call, List<String> headers, String body, int status, String expected) {
        @Override
        public String toString() {
            return feature;
        }
    }

    record Reply(int status, Map<String, List<String>> headers, String body) {
        /** The one thing that Ballast adds to an application's own problem. */
        Reply withoutTraceId() {
            return new Reply(status, headers, body.replace(",\"traceId\":\"ID\"", ""));
        }
    }

    private Visit() {}

    static Map<Step, Reply> of(Environment service, List<Step> script) throws Exception {
        Map<Step, Reply> replies = new LinkedHashMap<>();
        try (HttpClient client = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .cookieHandler(new CookieManager())
                .build()) {
            for (Step step : script) {
                String[] call = step.call().split(" ", 2);
                String origin = "127.0.0.1:"
                        + service.getProperty(
                                call[1].startsWith("/manage") ? "local.management.port" : "local.server.port");
                HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://" + origin + call[1]))
                        .method(call[0], HttpRequest.BodyPublishers.ofString(step.body()));
                step.headers().stream()
                        .map(header -> header.split(": ", 2))
                        .forEach(pair -> request.header(pair[0], pair[1]));
                var reply = client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray());
                try {
                    replies.put(step, note(reply.get(15, TimeUnit.SECONDS), origin));
                } catch (TimeoutException | ExecutionException e) {
                    reply.cancel(true);
                    replies.put(step, new Reply(0, Map.of(), e.toString()));
                }
            }
        }
        return replies;
    }

    private static Reply note(HttpResponse<byte[]> reply, String origin) throws IOException {
        byte[] body = reply.body();
        if (reply.headers().allValues("Content-Encoding").contains("gzip")) {
            body = new GZIPInputStream(new ByteArrayInputStream(body)).readAllBytes();
        }
        Map<String, List<String>> headers = new TreeMap<>();
        reply.headers()
                .map()
                .forEach((name, values) -> headers.put(
                        name,
                        values.stream().map(value -> steady(value, origin)).toList()));
        if (body.length > 0) {
            // Ballast sends a short array in one piece and a large reply in slices. Either framing means the same.
            headers.keySet().removeAll(List.of("content-length", "transfer-encoding"));
        }
        return new Reply(reply.statusCode(), headers, steady(new String(body, UTF_8), origin));
    }

    private static String steady(String text, String origin) {
        return text.replace(origin, "HOST")
                .replaceAll("BASKET=[-\\w]+", "BASKET=ID")
                .replaceAll("(?<=boundary=|\r\n--)[-\\w]{30,}", "BOUNDARY")
                .replaceAll("(?<=\"traceId\":\")(?!0{32})\\w{32}", "ID");
    }
}
