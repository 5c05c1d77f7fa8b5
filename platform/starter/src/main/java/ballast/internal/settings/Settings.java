package ballast.internal.settings;

import java.util.Map;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The root of all tuning. {@link StrictBinding} refuses misspelt names and senseless values.
 *
 * @param upstreams The services that this one calls, by name.
 */
@ConfigurationProperties("ballast")
public record Settings(
        @DefaultValue @NestedConfigurationProperty ThreadSettings threads,
        @DefaultValue @NestedConfigurationProperty HttpSettings http,
        @DefaultValue @NestedConfigurationProperty OverloadSettings overload,
        @DefaultValue @NestedConfigurationProperty SecuritySettings security,
        @DefaultValue @NestedConfigurationProperty RedisSettings redis,
        @DefaultValue @NestedConfigurationProperty DatabaseSettings database,
        @DefaultValue @NestedConfigurationProperty JsonSettings json,
        @DefaultValue @NestedConfigurationProperty TelemetrySettings telemetry,
        @DefaultValue @NestedConfigurationProperty LifecycleSettings lifecycle,
        @DefaultValue @NestedConfigurationProperty ManagementSettings management,
        @DefaultValue Map<String, UpstreamSettings> upstreams) {}
