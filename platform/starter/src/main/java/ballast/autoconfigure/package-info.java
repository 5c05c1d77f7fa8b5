/** One auto-configuration for each concern. All wiring is here. */
@NullMarked
package ballast.autoconfigure;

import org.jspecify.annotations.NullMarked;
