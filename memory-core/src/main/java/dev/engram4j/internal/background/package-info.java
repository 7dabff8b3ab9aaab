/** Work that is derived from the journal and done off the request path. */
@NullMarked
package dev.engram4j.internal.background;

import org.jspecify.annotations.NullMarked;
