package ballast.parity;

import static org.assertj.core.api.Assertions.assertThat;

import ballast.parity.Visit.Reply;
import ballast.parity.Visit.Step;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.core.env.PropertySource;
import org.springframework.http.client.ReactorResourceFactory;
import reactor.core.publisher.Hooks;

/** One application gives the same replies in plain Boot, with the starter, and with the template's defaults. */
class PlainBootTest {

    private static final String JSON = "Content-Type: application/json";
    private static final String FORM = "Content-Type: application/x-www-form-urlencoded";
    private static final String PARTS = "Content-Type: multipart/form-data; boundary=b";
    private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
    private static final String COVER = part("book\"\r\n" + JSON, "{\"full_title\":\"Dune\"}")
            + part("file\"; filename=\"a.png\"", "x".repeat(400_000)) + "--b--\r\n";

    static final List<Step> SAME = List.of(
            get("Jackson's settings", "/shop/books/7", 200, "full_title"),
            get("ETag", "/shop/books/7", 304, "", "If-None-Match: \"v1\""),
            get("checkNotModified", "/shop/checked", 304, "", "If-None-Match: \"v1\""),
            get("API version, deprecation and JSON view", "/shop/books/7", 200, "books.example/v3", "API-Version: 2"),
            get("CORS", "/shop/books/7", 200, "allow-origin", "Origin: https://app.example"),
            send(
                    "preflight",
                    "OPTIONS /shop/books/7",
                    "",
                    200,
                    "allow-methods",
                    "Origin: https://app.example",
                    "Access-Control-Request-Method: GET"),
            send("OPTIONS", "OPTIONS /shop/nothing", "", 200, "allow="),
            send("HEAD", "HEAD /shop/books/8", "", 200, "content-length=[33]"),
            get("Pageable", "/shop/books?page=2&size=5&sort=title,desc", 200, "title: DESC"),
            get("a Flux as an array", "/shop/many?count=3", 200, "\"pages\":2"),
            get("an empty Flux", "/shop/many?count=0", 200, "[]"),
            get("an empty Mono", "/shop/nothing", 200, ""),
            get("a future", "/shop/later", 200, "Dune"),
            get("a large reply", "/shop/large", 200, "book book"),
            get("compression", "/shop/large", 200, "gzip", "Accept-Encoding: gzip"),
            get("compression of a Flux", "/shop/many?count=500", 200, "gzip", "Accept-Encoding: gzip"),
            get("no compression of a small reply", "/shop/later", 200, "Dune", "Accept-Encoding: gzip"),
            get(
                    "arguments",
                    "/shop/arguments/a%20b?since=24.12.2026",
                    200,
                    "[a b, 2026-12-24, dark, de]",
                    "Cookie: theme=dark",
                    "Accept-Language: de"),
            get(
                    "forwarded headers",
                    "/shop/caller",
                    200,
                    "https://books.example/shop/caller 192.0.2.1",
                    "X-Forwarded-Proto: https",
                    "X-Forwarded-Host: books.example",
                    "X-Forwarded-For: 192.0.2.1"),
            get("a new session", "/shop/basket", 200, "BASKET=ID"),
            get("the session again", "/shop/basket", 200, "body=2"),
            get(
                    "context, baggage and correlation",
                    "/shop/context",
                    200,
                    "ada " + TRACE + " acme {plan=gold, tenant=acme}",
                    "traceparent: 00-" + TRACE + "-00f067aa0ba902b7-01",
                    "tenant: acme",
                    "baggage: plan=gold"),
            send("Location", "POST /shop/books", "{\"full_title\":\"Dune\"}", 201, "http://HOST/shop/books/7", JSON),
            send("@ExceptionHandler", "POST /shop/books", "{}", 422, "books.example/invalid", JSON),
            send(
                    "a Flux as the body",
                    "POST /shop/import",
                    "{}\n{}\n",
                    200,
                    "body=2",
                    "Content-Type: application/x-ndjson"),
            send("hidden method", "POST /shop/books/8", "_method=DELETE", 204, "", FORM),
            send("multipart", "POST /shop/cover", COVER, 200, "a.png 400000", PARTS),
            send("PartEvent", "POST /shop/cover/events", COVER, 200, "\"400000\"", PARTS),
            get("a static file", "/shop/letters.txt", 200, "max-age=3600"),
            send("HEAD of a static file", "HEAD /shop/letters.txt", "", 200, "content-length=[37]"),
            get("an unchanged file", "/shop/letters.txt", 304, "", "If-Modified-Since: Fri, 01 Jan 2100 00:00:00 GMT"),
            get("a range", "/shop/letters.txt", 206, "body=abc", "Range: bytes=10-12"),
            get("two ranges", "/shop/download", 206, "byteranges", "Range: bytes=0-1,10-12"),
            get("a Resource", "/shop/download", 200, "0123456789"),
            get("a range of a Resource", "/shop/download", 206, "body=789", "Range: bytes=-3"),
            get("the welcome page", "/shop/", 200, "Welcome", "Accept: text/html"),
            get("an error page", "/shop/unknown", 404, "No such book", "Accept: text/html,*/*;q=0.8"),
            get("a view", "/shop/page", 200, "page Dune"),
            get("a view with an error status", "/shop/page/gone", 410, "page gone"),
            get("fragments", "/shop/page/rows", 200, "<p>row a</p><p>row b</p>"),
            send("a form with errors", "POST /shop/page", "fullTitle=", 200, "1 errors", FORM),
            send("a redirect", "POST /shop/page", "fullTitle=Dune", 303, "/shop/books/7", FORM),
            get("a router function", "/shop/fn/7", 200, "\"id\":\"7\""),
            get("its ETag", "/shop/fn/7", 304, "", "If-None-Match: \"v1\""),
            send("its form", "POST /shop/fn/form", "a=1&a=2", 200, "a=1&a=2", FORM),
            send("its parts", "POST /shop/fn/parts", COVER, 200, "[\"book\",\"file\"]", PARTS),
            send("its error handler", "POST /shop/fn/fails", "", 410, "sold out"),
            get("a probe's additional path", "/shop/readyz", 200, "UP"),
            get("a health group's additional path", "/shop/stock", 503, "\"left\":0"),
            get("a health group", "/manage/actuator/health/stock", 503, "\"left\":0"),
            get("health", "/manage/actuator/health", 503, "DOWN"),
            send(
                    "changing a logger",
                    "POST /manage/actuator/loggers/books",
                    "{\"configuredLevel\":\"TRACE\"}",
                    204,
                    "",
                    JSON),
            get("reading a logger", "/manage/actuator/loggers/books", 200, "TRACE"),
            get("an endpoint, and the access log", "/manage/actuator/shelves/top", 200, "/shop/books/7 200"));

    /** Errors have Ballast's body, and some reports hold times. The expected text must be in all replies. */
    static final List<Step> ALIKE = List.of(
            get("outside the base path", "/books/7", 404, ""),
            get("an unknown path", "/shop/unknown", 404, "\"status\":404"),
            get("an unknown API version", "/shop/books/7", 400, "\"status\":400", "API-Version: 9"),
            get("an unmet Accept", "/shop/later", 406, "", "Accept: image/png"),
            get("a refused origin", "/shop/books/8", 403, "", "Origin: https://other.example"),
            get("a range past the end", "/shop/download", 416, "", "Range: bytes=999999-"),
            send("a wrong method", "PUT /shop/import", "", 405, ""),
            send("a wrong media type", "POST /shop/import", "x", 415, "", "Content-Type: image/png"),
            send("too many parts", "POST /shop/cover/events", part("a\"", "1").repeat(4) + "--b--\r\n", 400, "", PARTS),
            get("info, with CORS", "/manage/actuator/info", 200, "allow-origin", "Origin: https://admin.example"),
            get("HTTP exchanges", "/manage/actuator/httpexchanges", 200, "/shop/page/gone"),
            get("metrics", "/manage/actuator/metrics/http.server.requests?tag=status:201", 200, "[\"/books\"]"),
            get("the environment", "/manage/actuator/env/info.shop", 200, "******"),
            get("an unknown endpoint", "/manage/actuator/nothing", 404, ""));

    private static Map<Step, Reply> plain;
    private static Map<Step, Reply> starter;
    private static Map<Step, Reply> template;

    @BeforeAll
    static void visitAll() throws Exception {
        // The starter carries the trace by itself. Boot needs this setting, which must also work with Ballast.
        String propagation = "spring.reactor.context-propagation=";
        List<Step> script = Stream.concat(SAME.stream(), ALIKE.stream()).toList();
        starter =
                visit(name -> name.contains("ballast") && name.contains("defaults."), propagation + "limited", script);
        try {
            template = visit(_ -> false, propagation + "auto", script);
            plain = visit(name -> name.contains("ballast"), propagation + "auto", script);
        } finally {
            Hooks.disableAutomaticContextPropagation();
        }
    }

    @ParameterizedTest
    @FieldSource("SAME")
    void theReplyIsTheSame(Step step) {
        assertExpected(plain, step);
        assertThat(starter.get(step).withoutTraceId()).as("with the starter").isEqualTo(plain.get(step));
        assertThat(withoutSafeHeaders(template.get(step).withoutTraceId()))
                .as("in the template")
                .isEqualTo(plain.get(step));
    }

    @ParameterizedTest
    @FieldSource("ALIKE")
    void theReplyMeansTheSame(Step step) {
        List.of(plain, starter, template).forEach(replies -> assertExpected(replies, step));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "management.opentelemetry.enabled=false",
                "management.observations.conventions=open-telemetry",
                "spring.webflux.problemdetails.enabled=true"
            })
    void aServiceStillServesAndExplainsErrorsWith(String setting) throws Exception {
        Step served = get("a reply", "/shop/later", 200, "Dune");
        Step failed = get("an error", "/shop/many?count=x", 400, "problem+json");

        // Plain Boot gives this the whole file's length.
        Step ranges = get("two ranges of a file", "/shop/letters.txt", 206, "abc", "Range: bytes=0-1,10-12");

        Map<Step, Reply> replies = visit(_ -> false, setting, List.of(ranges, served, failed));

        assertExpected(replies, ranges);
        assertExpected(replies, served);
        assertExpected(replies, failed);
        assertThat(replies.get(failed).body()).contains("\"traceId\":\"ID\"");
    }

    /** The template adds these to every reply that has not set them. */
    private static Reply withoutSafeHeaders(Reply reply) {
        Map<String, List<String>> headers = new TreeMap<>(reply.headers());
        headers.keySet()
                .removeAll(List.of(
                        "referrer-policy", "x-content-type-options", "x-frame-options", "strict-transport-security"));
        headers.remove("cache-control", List.of("no-store"));
        return new Reply(reply.status(), headers, reply.body());
    }

    private static void assertExpected(Map<Step, Reply> replies, Step step) {
        assertThat(replies.get(step).toString())
                .as(step.feature())
                .contains("status=" + step.status(), step.expected());
    }

    /** @param leftOut which auto-configurations and default settings to do without, by name */
    private static Map<Step, Reply> visit(Predicate<String> leftOut, String setting, List<Step> script)
            throws Exception {
        String excluded = ImportCandidates.load(AutoConfiguration.class, null).getCandidates().stream()
                .filter(leftOut)
                .collect(Collectors.joining(","));
        SpringApplicationBuilder application = new SpringApplicationBuilder(Bookshop.class).initializers(context -> {
            MutablePropertySources sources = context.getEnvironment().getPropertySources();
            sources.stream().map(PropertySource::getName).filter(leftOut).forEach(sources::remove);
            if (leftOut.test("ballast")) {
                // Boot would end by closing Reactor Netty's global loops, which the stubs run on.
                ((GenericApplicationContext) context)
                        .registerBean(
                                ReactorResourceFactory.class,
                                bean -> bean.getPropertyValues().add("useGlobalResources", false));
            }
        });
        List<String> settings =
                List.of(setting, "spring.config.name=bookshop", "spring.autoconfigure.exclude=" + excluded);
        try (Dependencies dependencies = new Dependencies();
                ConfigurableApplicationContext service = dependencies.run(application, settings)) {
            assertThat(service.containsBean("ballastHttpTelemetry")).isNotEqualTo(leftOut.test("ballast"));
            assertThat(service.containsBean("ballastCatchAllChain")).isEqualTo(excluded.isEmpty());
            return Visit.of(service.getEnvironment(), script);
        }
    }

    private static Step get(String feature, String path, int status, String expected, String... headers) {
        return send(feature, "GET " + path, "", status, expected, headers);
    }

    private static Step send(String feature, String call, String body, int status, String expected, String... headers) {
        return new Step(feature, call, List.of(headers), body, status, expected);
    }

    private static String part(String name, String content) {
        return "--b\r\nContent-Disposition: form-data; name=\"" + name + "\r\n\r\n" + content + "\r\n";
    }
}
