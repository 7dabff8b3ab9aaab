package dev.engram4j.internal.recall;

import dev.engram4j.internal.recall.text.Trait;
import dev.engram4j.internal.recall.text.Word;
import dev.engram4j.internal.recall.text.Words;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The terms and vectors of a fact's sentence. */
final class IndexedFact {
  private static final int OBJECT_BYTES = 112;

  private final long[] terms;
  private final @Nullable Vectors vectors;

  private IndexedFact(long[] terms, @Nullable Vectors vectors) {
    this.terms = terms;
    this.vectors = vectors;
  }

  static IndexedFact of(String text) {
    return new IndexedFact(
        Words.of(text).stream()
            .filter(word -> !word.is(Trait.STOP))
            .mapToLong(Word::term)
            .sorted()
            .toArray(),
        null);
  }

  IndexedFact with(Vectors given) {
    return vectors != null || given.passages() == 0 ? this : new IndexedFact(terms, given);
  }

  boolean holds(long term) {
    return Arrays.binarySearch(terms, term) >= 0;
  }

  @Nullable Vectors vectors() {
    return vectors;
  }

  long weight() {
    return OBJECT_BYTES
        + (long) terms.length * Long.BYTES
        + (vectors == null ? 0 : vectors.weight());
  }
}
