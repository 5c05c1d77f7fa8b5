/** A real Redis and faultable stand-ins for the service's upstreams, shared by the tests and the chaos suite. */
@NullMarked
package ballast.testing.stubs;

import org.jspecify.annotations.NullMarked;
