package ballast.internal.settings;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationPropertiesSource;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * One upstream service.
 *
 * @param url The base of its URLs.
 * @param sslBundle The Spring SSL bundle to trust and present. Unset, the JDK's trust store.
 * @param http2 Whether to use HTTP/2: by ALPN over TLS, and by prior knowledge without it. Off, since a few
 *     long-lived connections spread load over an upstream's instances less evenly.
 * @param clientRegistration The Spring Security client registration whose client-credentials token each call carries.
 * @param timeout One call with its retries and its body. Leaves room for two calls in a request's deadline.
 * @param connectTimeout Ample inside a region, and leaves time to try again.
 * @param acquireTimeout To get a pooled connection. The pool is as large as the bulkhead, so waits are rare.
 * @param maxConcurrent The bulkhead. Streams do not count. Room for 2,000 calls a second that each take 1 s.
 * @param maxReply A reply that is not streamed on to a caller.
 * @param idleTimeout An unused connection. Below the 5 s of the least patient common servers.
 * @param maxLifetime Any connection. Calls follow a DNS change within this time, plus the record's own.
 * @param retries Further tries of a read. Two get past a pair of stale connections.
 * @param retryIdempotentWrites Whether a write with an Idempotency-Key header is retried like a read. Off, since only
 *     an upstream that honours the key will apply it once.
 * @param retryBudget Retries allowed per call made, so that an outage draws at most a tenth more traffic.
 * @param breakerFailurePercent The share of failed calls in the last 10 s that opens the breaker. It then refuses
 *     only calls whose record, endpoint or whole upstream keeps failing.
 * @param breakerMinimumCalls Calls needed in those 10 s before it may open. Fewer are noise. Also how many records
 *     must fail in a row before their whole endpoint is refused.
 * @param breakerOpenFor How long calls are refused before a few are let through. Short, so that recovery is quick.
 * @param maxUriTags Distinct URI templates in metrics. Later ones count as "other".
 */
@ConfigurationPropertiesSource
public record UpstreamSettings(
        @Nullable String url,
        @Nullable String sslBundle,
        @DefaultValue("false") boolean http2,
        @Nullable String clientRegistration,
        @DefaultValue("2s") Duration timeout,
        @DefaultValue("500ms") Duration connectTimeout,
        @DefaultValue("1s") Duration acquireTimeout,
        @DefaultValue("2048") int maxConcurrent,
        @DefaultValue("8MB") DataSize maxReply,
        @DefaultValue("4s") Duration idleTimeout,
        @DefaultValue("60s") Duration maxLifetime,
        @DefaultValue("2") @MayBeZero int retries,
        @DefaultValue("false") boolean retryIdempotentWrites,
        @DefaultValue("0.1") @MayBeZero double retryBudget,
        @DefaultValue("50") int breakerFailurePercent,
        @DefaultValue("20") int breakerMinimumCalls,
        @DefaultValue("5s") Duration breakerOpenFor,
        @DefaultValue("30") int maxUriTags) {

    public UpstreamSettings {
        if (breakerFailurePercent > 100) {
            throw new BadSetting(
                    "An upstream's breaker-failure-percent must be at most 100, not " + breakerFailurePercent + ".");
        }
    }

    public static UpstreamSettings defaults() {
        return new Binder().bindOrCreate("defaults", UpstreamSettings.class);
    }
}
