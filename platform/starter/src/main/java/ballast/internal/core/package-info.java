/** Problems, the request's context and the body budget, which every layer above shares. */
@NullMarked
package ballast.internal.core;

import org.jspecify.annotations.NullMarked;
