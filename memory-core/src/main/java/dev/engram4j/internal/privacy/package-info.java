/** Finds secrets in text, so that they are never remembered. */
@NullMarked
package dev.engram4j.internal.privacy;

import org.jspecify.annotations.NullMarked;
