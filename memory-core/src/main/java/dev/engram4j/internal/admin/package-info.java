/** Export, import and merge; listing owners; copying, reindexing and verifying a store. */
@NullMarked
package dev.engram4j.internal.admin;

import org.jspecify.annotations.NullMarked;
