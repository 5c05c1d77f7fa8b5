/** The probes, the diagnosis, and what keeps Actuator answering while requests cannot be served. */
@NullMarked
package ballast.internal.actuate;

import org.jspecify.annotations.NullMarked;
