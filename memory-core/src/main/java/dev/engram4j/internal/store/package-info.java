/** Durable bytes: a journal and a set of blobs per owner. */
@NullMarked
package dev.engram4j.internal.store;

import org.jspecify.annotations.NullMarked;
