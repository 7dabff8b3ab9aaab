/** Calling the embedder, its vectors in compact form, and classifying a text by its vector. */
@NullMarked
package dev.engram4j.internal.embed;

import org.jspecify.annotations.NullMarked;
