/** Masks credentials in JSON logs. */
@NullMarked
package ballast.internal.logging;

import org.jspecify.annotations.NullMarked;
