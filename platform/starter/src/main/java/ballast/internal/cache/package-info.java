/** Redis caches that stay consistent under races, and fail fast when Redis is unavailable. */
@NullMarked
package ballast.internal.cache;

import org.jspecify.annotations.NullMarked;
