/** The "after" build: the same routes on Ballast's shipped defaults. */
@NullMarked
package chaos.hardened;

import org.jspecify.annotations.NullMarked;
