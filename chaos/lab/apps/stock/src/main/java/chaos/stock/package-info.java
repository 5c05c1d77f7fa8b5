/** The "before" build: Spring Boot as its guides teach it. */
@NullMarked
package chaos.stock;

import org.jspecify.annotations.NullMarked;
