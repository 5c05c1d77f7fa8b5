package ballast.testing;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import ballast.testing.stubs.Identity;
import ballast.testing.stubs.Listener;
import ballast.testing.stubs.RedisServer;
import ballast.testing.stubs.RoutesFile;
import ballast.testing.stubs.Sample;
import ballast.testing.stubs.Stub;
import ballast.testing.stubs.Stubs;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.context.AnnotatedClassFinder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * The service on real sockets, with a real Redis and the stubs of routes.yml, for one test class. Keep it in a
 * static field under {@code @RegisterExtension}. Requests carry the token {@code demo}. Redis and the stubs are
 * reset before each test. An open breaker stays open.
 */
public class TestService implements BeforeAllCallback, BeforeEachCallback, AfterAllCallback, AutoCloseable {
    private final List<String> settings;
    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final int port = Listener.freePort();
    private final int managementPort = Listener.freePort();
    private @Nullable Class<?> application;
    private @Nullable RedisServer redis;
    private @Nullable Identity identity;
    private @Nullable Stubs upstreams;
    private @Nullable ConfigurableApplicationContext context;

    /**
     * Runs the application in the test's package or above it, as {@code @SpringBootTest} does.
     *
     * @param settings as {@code name=value}
     */
    public TestService(String... settings) {
        this.settings = List.of(settings);
    }

    public TestService(Class<?> application, String... settings) {
        this(settings);
        this.application = application;
    }

    /** Override it for a service whose routes.yml is elsewhere, or that has none. */
    protected Stubs startStubs(Identity identity) {
        return Stubs.start(RoutesFile.load(), identity);
    }

    @CanIgnoreReturnValue
    public TestService start() {
        RedisServer redis = RedisServer.start();
        this.redis = redis;
        Identity identity = Identity.start();
        this.identity = identity;
        upstreams = startStubs(identity);
        List<String> given = new ArrayList<>(upstreams.settings());
        given.addAll(settings);
        Map<String, Object> all = new LinkedHashMap<>(Map.of(
                "server.address",
                "127.0.0.1",
                "server.port",
                port,
                "management.server.address",
                "127.0.0.1",
                "management.server.port",
                managementPort,
                "REDIS_URL",
                redis.url(),
                "IDENTITY_URL",
                identity.url(),
                "IDENTITY_CLIENT_ID",
                Identity.CLIENT_ID,
                "IDENTITY_CLIENT_SECRET",
                Identity.CLIENT_SECRET));
        all.put("ballast.lifecycle.drain", "0s");
        all.put("ballast.lifecycle.warm-up", "0s");
        given.stream().map(setting -> setting.split("=", 2)).forEach(pair -> all.put(pair[0], pair[1]));
        try {
            // Upper-case names are environment variables, as under ops/dev run. Spring binds those by the property
            // source's name.
            StandardEnvironment environment = new StandardEnvironment();
            Map<Boolean, Map<String, Object>> variables = all.entrySet().stream()
                    .collect(Collectors.partitioningBy(
                            setting -> setting.getKey().matches("[A-Z0-9_]+"),
                            toMap(Map.Entry::getKey, Map.Entry::getValue)));
            environment
                    .getPropertySources()
                    .addFirst(new SystemEnvironmentPropertySource(
                            "test-systemEnvironment", requireNonNull(variables.get(true))));
            environment
                    .getPropertySources()
                    .addFirst(new MapPropertySource("test", requireNonNull(variables.get(false))));
            context = new SpringApplicationBuilder(requireNonNull(application, "No @SpringBootApplication was found"))
                    .environment(environment)
                    .run();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
        return this;
    }

    /** @param headers as {@code "Name: value"}. One with no value is left out. */
    public Response get(String path, String... headers) {
        return send("GET", path, null, headers);
    }

    public Response send(String method, String path, @Nullable String json, String... headers) {
        return sendAsync(method, path, json, headers).join();
    }

    public Response send(Sample route) {
        String[] headers = route.allHeaders().entrySet().stream()
                .map(header -> header.getKey() + ":" + header.getValue())
                .toArray(String[]::new);
        return send(route.method(), route.path(), route.text().isEmpty() ? null : route.text(), headers);
    }

    public CompletableFuture<Response> getAsync(String path, String... headers) {
        return sendAsync("GET", path, null, headers);
    }

    public CompletableFuture<Response> sendAsync(String method, String path, @Nullable String json, String... headers) {
        Map<String, String> all = new HashMap<>(Map.of("Authorization", "Bearer demo"));
        if (json != null) {
            all.put("Content-Type", "application/json");
        }
        Stream.of(headers).map(header -> header.split(":", 2)).forEach(pair -> all.put(pair[0], pair[1].strip()));
        all.values().removeIf(String::isEmpty);
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .method(
                        method,
                        json == null ? HttpRequest.BodyPublishers.noBody() : HttpRequest.BodyPublishers.ofString(json));
        all.forEach(request::header);
        return exchange(request);
    }

    public Response management(String path) {
        return exchange(HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + managementPort + path)))
                .join();
    }

    private CompletableFuture<Response> exchange(HttpRequest.Builder request) {
        return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .thenApply(reply ->
                        new Response(reply.statusCode(), reply.headers().map(), reply.body()));
    }

    /** A bare socket, for what no HTTP client would send. */
    public Wire connect() throws IOException {
        return new Wire(port);
    }

    /** The sum of a gauge's or counter's values, or of a timer's counts. Tags come as name, value, name, value. */
    public double metric(String name, String... tags) {
        return bean(MeterRegistry.class).find(name).tags(tags).meters().stream()
                .mapToDouble(meter -> meter.measure().iterator().next().getValue())
                .sum();
    }

    public <T> T bean(Class<T> type) {
        return context().getBean(type);
    }

    public ConfigurableApplicationContext context() {
        return started(context);
    }

    public int port() {
        return port;
    }

    public RedisServer redis() {
        return started(redis);
    }

    public Identity identity() {
        return started(identity);
    }

    /** An upstream's stub, to give it a fault or count its calls. */
    public Stub upstream(String name) {
        return started(upstreams).get(name);
    }

    @Override
    public void beforeAll(ExtensionContext test) {
        if (application == null) {
            application =
                    new AnnotatedClassFinder(SpringBootConfiguration.class).findFromClass(test.getRequiredTestClass());
        }
        start();
    }

    @Override
    public void beforeEach(ExtensionContext test) {
        redis().cli("FLUSHALL");
        identity().reset();
        started(upstreams).byName().values().forEach(Stub::reset);
    }

    @Override
    public void afterAll(ExtensionContext test) {
        close();
    }

    @Override
    public void close() {
        if (context != null) {
            context.close();
        }
        if (upstreams != null) {
            upstreams.close();
        }
        identity().close();
        redis().close();
    }

    private static <T> T started(@Nullable T part) {
        return requireNonNull(part, "The service has not been started");
    }
}
