/** Every way of taking something away: forgetting, a user's request, erasure and purge. */
@NullMarked
package dev.engram4j.internal.erase;

import org.jspecify.annotations.NullMarked;
