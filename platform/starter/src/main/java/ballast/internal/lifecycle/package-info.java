/** Warming up before readiness, and draining on SIGTERM. */
@NullMarked
package ballast.internal.lifecycle;

import org.jspecify.annotations.NullMarked;
