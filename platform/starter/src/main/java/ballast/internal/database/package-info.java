/** Connection pools that fail fast while their database is not answering, and shed what they cannot serve in time. */
@NullMarked
package ballast.internal.database;

import org.jspecify.annotations.NullMarked;
