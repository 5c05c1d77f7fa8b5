package ballast.internal.client;

import ballast.Upstreams;
import ballast.internal.core.BodyMemory;
import ballast.internal.core.Problems;
import ballast.internal.observation.HttpTelemetry;
import ballast.internal.runtime.DescriptorBudget;
import ballast.internal.runtime.RequestLoops;
import ballast.internal.settings.BadSetting;
import ballast.internal.settings.Required;
import ballast.internal.settings.Settings;
import ballast.internal.settings.UpstreamSettings;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.URI;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.http.codec.CodecCustomizer;
import org.springframework.context.annotation.Fallback;
import org.springframework.util.StringUtils;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.client.support.WebClientAdapter;
import org.springframework.web.service.invoker.HttpServiceProxyFactory;

/** Builds each named upstream's client at start-up, so that a bad setting stops it and no request waits for one. */
@Fallback
public final class UpstreamClients implements Upstreams, SmartInitializingSingleton {

    /** The upstream that checks tokens. Its client belongs to the security package. */
    public static final String IDENTITY = "identity";

    /** A request attribute: further statuses that are a proper answer to this call, as a 404 always is. */
    public static final String DECLINED_WITH = "ballast.declinedWith";

    private final Settings settings;
    private final Required required;
    private final Transports transports;
    private final RequestLoops loops;
    private final DescriptorBudget descriptors;
    private final BodyMemory memory;
    private final HttpTelemetry telemetry;
    private final MeterRegistry registry;
    private final List<CodecCustomizer> codecs;
    private final ConcurrentMap<String, WebClient> clients = new ConcurrentHashMap<>();

    UpstreamClients(
            Settings settings,
            Required required,
            Transports transports,
            RequestLoops loops,
            DescriptorBudget descriptors,
            BodyMemory memory,
            HttpTelemetry telemetry,
            MeterRegistry registry,
            List<CodecCustomizer> codecs) {
        this.settings = settings;
        this.required = required;
        this.transports = transports;
        this.loops = loops;
        this.descriptors = descriptors;
        this.memory = memory;
        this.telemetry = telemetry;
        this.registry = registry;
        this.codecs = codecs;
    }

    @Override
    public void afterSingletonsInstantiated() {
        settings.upstreams().keySet().stream()
                .filter(name -> !name.equals(IDENTITY))
                .forEach(this::webClient);
    }

    @Override
    public WebClient webClient(String name) {
        return clients.computeIfAbsent(
                name,
                _ -> builder(name, false)
                        .baseUrl(StringUtils.trimTrailingCharacter(url(name).toString(), '/'))
                        .build());
    }

    @Override
    public <T> T proxy(String name, Class<T> type, ExchangeFilterFunction... filters) {
        WebClient client = webClient(name)
                .mutate()
                .filters(all -> all.addAll(List.of(filters)))
                .build();
        return HttpServiceProxyFactory.builderFor(WebClientAdapter.create(client))
                .build()
                .createClient(type);
    }

    public URI url(String name) {
        String setting = "ballast.upstreams." + name + ".url";
        URI url = required.url(setting, settingsOf(name).url(), "http");
        if (url.getRawUserInfo() != null) {
            throw new BadSetting(setting + " must not hold credentials, which would not be sent. Use a header.");
        }
        return url;
    }

    /** @param readOnly whether every call is safe to repeat, whatever its method */
    public WebClient.Builder builder(String name, boolean readOnly) {
        return builder(name, settingsOf(name), readOnly);
    }

    public WebClient.Builder builder(String name, UpstreamSettings upstream, boolean readOnly) {
        Upstream connector = new Upstream(
                name,
                upstream,
                readOnly,
                settings.http().streamSilence(),
                loops,
                transports.connectors(name, upstream),
                new ResiliencePolicy(name, upstream, descriptors.upstreamCalls(upstream.maxConcurrent()), registry),
                memory,
                telemetry);
        return WebClient.builder()
                .clientConnector(connector)
                .codecs(configurer -> {
                    codecs.forEach(customizer -> customizer.customize(configurer));
                    configurer
                            .defaultCodecs()
                            .maxInMemorySize(Math.toIntExact(upstream.maxReply().toBytes()));
                })
                .defaultRequest(request -> request.attribute(Problems.UPSTREAM_NAME, name))
                .filter(new UpstreamRequest.Recorder(name, new UriTags(upstream.maxUriTags())));
    }

    private UpstreamSettings settingsOf(String name) {
        UpstreamSettings upstream = settings.upstreams().get(name);
        if (upstream == null) {
            throw new BadSetting("ballast.upstreams.%s.url is not set. The known upstreams are %s."
                    .formatted(name, settings.upstreams().keySet()));
        }
        return upstream;
    }
}
