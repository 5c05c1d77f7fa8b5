/** Refuses what cannot be served soon, so that the rest is served well. */
@NullMarked
package ballast.internal.admission;

import org.jspecify.annotations.NullMarked;
