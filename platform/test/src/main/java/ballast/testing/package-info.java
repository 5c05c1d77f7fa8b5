/** Runs a service in tests, and checks every test class for blocking calls and leaked buffers. */
@NullMarked
package ballast.testing;

import org.jspecify.annotations.NullMarked;
