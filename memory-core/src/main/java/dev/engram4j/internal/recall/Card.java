package dev.engram4j.internal.recall;

import dev.engram4j.internal.recall.Sketches.Sketch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that the scans of a search read of one episode or fact. An index takes a card without parsing
 * the text or having its vectors.
 *
 * @param postings those of many cards
 * @param doc its own number in those
 * @param prose absent for a fact
 */
record Card(Postings.Packed postings, int doc, Sketch sketch, @Nullable Prose prose) {
  /**
   * What only an episode has.
   *
   * @param length the number of its words, without stop words
   * @param gameAfter for how many more episodes a role-play is taken to go on
   */
  record Prose(
      EpisodeFeatures form, int length, Lead lead, int gameAfter, List<Statement> statements) {}

  /**
   * What led up to an episode. Its statements hold only if this is still the same.
   *
   * @param asker the serial of the assistant's question that it follows, or 0
   * @param game for how many more episodes a role-play was taken to go on
   */
  record Lead(long asker, int game) {}

  record Statement(Row.Cut cut, Profile profile, Sketch sketch) {}
}
