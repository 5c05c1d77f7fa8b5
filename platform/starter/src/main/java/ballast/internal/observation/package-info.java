/** Spans, timers and the queue for log lines. */
@NullMarked
package ballast.internal.observation;

import org.jspecify.annotations.NullMarked;
