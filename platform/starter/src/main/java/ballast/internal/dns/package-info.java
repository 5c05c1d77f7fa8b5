/** Host name lookups, for upstreams and Redis, that survive a lost packet or a name server's outage. */
@NullMarked
package ballast.internal.dns;

import org.jspecify.annotations.NullMarked;
