package dev.engram4j.internal.recall;

import static java.util.Objects.requireNonNull;

import dev.engram4j.internal.store.format.Note;
import dev.engram4j.internal.text.Range;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A sentence of a user's message, or an event of the application, in a {@link StatementTable}. */
final class Row {
  /**
   * What the text alone decides of a row.
   *
   * @param isEvent whether it is the application's, and so only ever a later word
   * @param asks whether it is a question
   * @param question what the assistant had asked about the user, in the episode before
   * @param isBare whether it makes no sense without that question
   */
  record Cut(
      Range range, boolean isEvent, boolean asks, @Nullable Range question, boolean isBare) {}

  private final int number;
  private final int doc;
  private final Cut cut;
  private final @Nullable Profile carded;
  private final @Nullable Supplier<SentenceFeatures> reading;
  private volatile @Nullable SentenceFeatures sentence;

  Row(int number, int doc, Cut cut, SentenceFeatures sentence) {
    this(number, doc, cut, null, null);
    this.sentence = sentence;
  }

  /** Makes a row from a card. Its sentence is not read until a search looks at it. */
  Row(
      int number,
      int doc,
      Cut cut,
      @Nullable Profile carded,
      @Nullable Supplier<SentenceFeatures> reading) {
    this.number = number;
    this.doc = doc;
    this.cut = cut;
    this.carded = carded;
    this.reading = reading;
  }

  int number() {
    return number;
  }

  /** Returns the doc of its episode. */
  int doc() {
    return doc;
  }

  Cut cut() {
    return cut;
  }

  Range range() {
    return cut.range();
  }

  boolean isEvent() {
    return cut.isEvent();
  }

  boolean asks() {
    return cut.asks();
  }

  @Nullable Range question() {
    return cut.question();
  }

  boolean isBare() {
    return cut.isBare();
  }

  /** Returns whether a card has given its profile and its sketch. */
  boolean isCarded() {
    return carded != null;
  }

  Profile profile() {
    return carded != null ? carded : Profile.of(cut, sentence());
  }

  SentenceFeatures sentence() {
    SentenceFeatures known = sentence;
    return known != null ? known : read();
  }

  /** Returns the note that it is, if a model took it. */
  @Nullable Note note() {
    NoteFeatures noted = isCarded() ? null : sentence().noted;
    return noted == null ? null : noted.note;
  }

  /** Searches run side by side, and must all get the same object. */
  private synchronized SentenceFeatures read() {
    SentenceFeatures known = sentence;
    if (known == null) {
      known = requireNonNull(reading).get();
      sentence = known;
    }
    return known;
  }
}
