/** Reads records from files as people save them, whatever the encoding, layout or spelling. */
@NullMarked
package dev.engram4j.cli.internal.input;

import org.jspecify.annotations.NullMarked;
