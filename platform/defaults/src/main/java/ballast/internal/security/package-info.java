/** Bearer tokens through Spring Security, denying by default. */
@NullMarked
package ballast.internal.security;

import org.jspecify.annotations.NullMarked;
