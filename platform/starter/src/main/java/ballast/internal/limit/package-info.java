/** Limiters, as plain state machines with an injected clock. They know nothing of HTTP, threads or timers. */
@NullMarked
package ballast.internal.limit;

import org.jspecify.annotations.NullMarked;
