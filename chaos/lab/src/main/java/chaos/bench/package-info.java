/** One file per benchmark. Each is found by being here, and named after its class. */
@NullMarked
package chaos.bench;

import org.jspecify.annotations.NullMarked;
