/** Wires the template's opinions. */
@NullMarked
package ballast.autoconfigure.defaults;

import org.jspecify.annotations.NullMarked;
