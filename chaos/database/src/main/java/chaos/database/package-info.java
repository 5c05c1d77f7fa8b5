/** Plain Spring code on a database, which runs on stock Spring Boot as it does on Ballast. */
@NullMarked
package chaos.database;

import org.jspecify.annotations.NullMarked;
