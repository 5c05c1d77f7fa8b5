/** Caches in Redis that stay right under races and cost little when Redis is away. */
@NullMarked
package ballast.internal.cache;

import org.jspecify.annotations.NullMarked;
