/** The only Ballast types that an application uses. The packages below load by auto-configuration. */
@NullMarked
package ballast;

import org.jspecify.annotations.NullMarked;
