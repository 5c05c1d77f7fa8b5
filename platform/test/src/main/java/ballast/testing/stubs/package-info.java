/** A real Redis and faultable stubs for the service's upstreams, shared by the tests and the chaos suite. */
@NullMarked
package ballast.testing.stubs;

import org.jspecify.annotations.NullMarked;
