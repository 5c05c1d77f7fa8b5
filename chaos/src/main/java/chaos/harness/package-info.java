/** What a scenario is written with, and how it is run and evaluated. */
@NullMarked
package chaos.harness;

import org.jspecify.annotations.NullMarked;
