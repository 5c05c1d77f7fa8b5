/**
 * The inbound request path: connection limits, admission, deadlines and problem replies. {@link
 * ballast.internal.server.RequestPath} orders them.
 */
@NullMarked
package ballast.internal.server;

import org.jspecify.annotations.NullMarked;
