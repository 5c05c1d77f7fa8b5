package ballast.internal.settings;

import java.time.Duration;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Shedding needs no figure for capacity. It acts only on a backlog that keeps growing, or whose callers give up.
 *
 * @param shedding Whether to refuse requests once a request loop or a route keeps falling behind.
 * @param queueTarget How long admitted requests wait meanwhile. Keeps the bottleneck busy, and callers hardly notice.
 * @param failureHold The longest that a failure is delayed to look as slow as a success. Covers most normal replies.
 */
public record OverloadSettings(
        @DefaultValue("true") boolean shedding,
        @DefaultValue("50ms") Duration queueTarget,
        @DefaultValue("250ms") Duration failureHold) {}
