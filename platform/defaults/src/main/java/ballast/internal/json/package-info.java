/** One JSON mapper, with bounded nesting and no retained buffers. */
@NullMarked
package ballast.internal.json;

import org.jspecify.annotations.NullMarked;
