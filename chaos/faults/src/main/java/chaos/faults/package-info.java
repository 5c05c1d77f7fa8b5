/** Never part of a production jar. */
@NullMarked
package chaos.faults;

import org.jspecify.annotations.NullMarked;
