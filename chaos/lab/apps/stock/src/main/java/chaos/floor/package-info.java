/** The benchmarks' floor: the same I/O and JSON with no Spring, authentication, metrics or tracing. */
@NullMarked
package chaos.floor;

import org.jspecify.annotations.NullMarked;
