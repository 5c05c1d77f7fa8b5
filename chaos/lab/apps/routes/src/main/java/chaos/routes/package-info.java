/** The application that every build runs: the contract's routes, sound work under /work, and deliberate mistakes under /mistakes. */
@NullMarked
package chaos.routes;

import org.jspecify.annotations.NullMarked;
