/** Reading and appending to an owner's journal, its hot view, its windows and the cache. */
@NullMarked
package dev.engram4j.internal.journal;

import org.jspecify.annotations.NullMarked;
