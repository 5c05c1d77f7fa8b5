/** Every setting under {@code ballast.*}, with its default and the reason for it. */
@NullMarked
package ballast.internal.settings;

import org.jspecify.annotations.NullMarked;
