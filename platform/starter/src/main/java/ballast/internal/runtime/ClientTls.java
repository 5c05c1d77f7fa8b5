package ballast.internal.runtime;

import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;

/** Outbound TLS from a Spring SSL bundle, on BoringSSL wherever its native library loads. */
public final class ClientTls {

    private ClientTls() {}

    public static void configure(SslContextBuilder builder, SslBundles bundles, @Nullable String bundleName) {
        builder.sslProvider(SslContext.defaultClientProvider());
        if (bundleName != null) {
            SslBundle bundle = bundles.getBundle(bundleName);
            builder.trustManager(bundle.getManagers().getTrustManagerFactory())
                    .protocols(bundle.getOptions().getEnabledProtocols())
                    .ciphers(org.springframework.boot.ssl.SslOptions.asSet(
                            bundle.getOptions().getCiphers()));
            if (bundle.getStores().getKeyStore() != null) {
                builder.keyManager(bundle.getManagers().getKeyManagerFactory());
            }
        }
    }
}
