package ballast.internal.settings;

import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The mapper that every codec and cache uses.
 *
 * @param maxNesting Far above real documents.
 * @param recycledBuffers Buffer sets kept for reuse. None, since a pool keeps whatever a burst made it grow to.
 */
public record JsonSettings(
        @DefaultValue("100") int maxNesting,
        @DefaultValue("0") @MayBeZero int recycledBuffers) {}
