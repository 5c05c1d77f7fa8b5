/** The benchmarks' Spring MVC peer, as Spring's guides teach it. */
@NullMarked
package chaos.mvc;

import org.jspecify.annotations.NullMarked;
