package ballast.internal.client;

import ballast.internal.settings.UpstreamSettings;

/**
 * One service that is called, whichever client calls it.
 *
 * @param tag what its calls are measured under
 * @param listed whether it has an entry under {@code ballast.upstreams}
 */
record Origin(
        String name, String tag, boolean listed, UpstreamSettings settings, ResiliencePolicy policy, UriTags uriTags) {

    /** For replies, which must not reveal an address. */
    String publicName() {
        return listed ? name : "upstream";
    }
}
