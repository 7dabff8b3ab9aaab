/** What is stored, as bytes, and its encryption. */
@NullMarked
package dev.engram4j.internal.store.format;

import org.jspecify.annotations.NullMarked;
