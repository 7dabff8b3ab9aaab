package dev.engram4j.internal.recall;

import static dev.engram4j.internal.recall.DocTable.NONE;
import static java.util.Objects.requireNonNull;

import dev.engram4j.internal.facts.Fact;
import org.jspecify.annotations.Nullable;

/**
 * Something that may go into the block: an episode as a whole, a statement or a fact.
 *
 * @param doc the doc of the episode that it is or is from; {@link DocTable#NONE} for a fact
 * @param sentence what a statement or fact says; null for an episode as a whole
 * @param row a statement's place in its episode
 */
record BlockCandidate(
    int doc, @Nullable SentenceFeatures sentence, @Nullable Row row, @Nullable Fact fact) {
  static BlockCandidate ofEpisode(int doc) {
    return new BlockCandidate(doc, null, null, null);
  }

  static BlockCandidate of(Row statement) {
    return new BlockCandidate(statement.doc(), statement.sentence(), statement, null);
  }

  static BlockCandidate of(Fact fact, SentenceFeatures sentence) {
    return new BlockCandidate(NONE, sentence, null, fact);
  }

  /** Returns the characters of a candidate that is known to be a statement or a fact. */
  int length() {
    return row == null ? requireNonNull(fact).text().length() : row.range().length();
  }

  /** Returns whether it is a note for which a model has written cues. */
  boolean hasCues() {
    return sentence != null && sentence.noted != null && !sentence.noted.note.cues().isEmpty();
  }

  boolean isEpisode() {
    return sentence == null;
  }

  /** Returns what a candidate says that is known to be a statement or a fact. */
  SentenceFeatures says() {
    return requireNonNull(sentence);
  }
}
