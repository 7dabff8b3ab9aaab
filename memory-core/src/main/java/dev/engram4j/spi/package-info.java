/** What an application can plug in: an embedder, a fact extractor, a model, keys and a listener. */
@NullMarked
package dev.engram4j.spi;

import org.jspecify.annotations.NullMarked;
