/** The default embedder: all-MiniLM-L6-v2, run in process. */
@NullMarked
package dev.engram4j.minilm;

import org.jspecify.annotations.NullMarked;
