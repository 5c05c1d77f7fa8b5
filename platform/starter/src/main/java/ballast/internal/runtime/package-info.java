/** The request loops, the worker pools, the watchdog, and the budget of connections. */
@NullMarked
package ballast.internal.runtime;

import org.jspecify.annotations.NullMarked;
