/** One file per scenario. Each is found by being here, and named after its class. */
@NullMarked
package chaos.scenarios;

import org.jspecify.annotations.NullMarked;
