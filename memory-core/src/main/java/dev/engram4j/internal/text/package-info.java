/** Reading prose: sentences, words, names, dates, whose words they are, and secrets. */
@NullMarked
package dev.engram4j.internal.text;

import org.jspecify.annotations.NullMarked;
