/** HEAD as GET, trailing slashes, and bodies that no handler could read. */
@NullMarked
package ballast.internal.routing;

import org.jspecify.annotations.NullMarked;
