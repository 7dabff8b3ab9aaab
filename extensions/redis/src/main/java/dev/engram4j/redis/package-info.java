/** A store on Redis, for locations that start with {@code redis://} or {@code rediss://}. */
@NullMarked
package dev.engram4j.redis;

import org.jspecify.annotations.NullMarked;
