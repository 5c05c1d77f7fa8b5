/** Calls to upstreams. {@link ballast.internal.client.UpstreamCall} orders the protections. */
@NullMarked
package ballast.internal.client;

import org.jspecify.annotations.NullMarked;
