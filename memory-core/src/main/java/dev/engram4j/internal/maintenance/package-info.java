/** Work on a whole store: copying it, and embedding it again. Either resumes when run again. */
@NullMarked
package dev.engram4j.internal.maintenance;

import org.jspecify.annotations.NullMarked;
