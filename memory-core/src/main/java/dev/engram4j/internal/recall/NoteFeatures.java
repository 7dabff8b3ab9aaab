package dev.engram4j.internal.recall;

import dev.engram4j.internal.embed.Gist;
import dev.engram4j.internal.embed.Mark;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.store.format.Note;
import dev.engram4j.internal.text.Range;
import dev.engram4j.internal.text.Word;
import dev.engram4j.internal.text.Words;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a model's note adds to the {@link SentenceFeatures} of its quote: cues and judgements. */
final class NoteFeatures {
  /** The share of a note's likeness to a message that comes from its two nearest cues. */
  private static final float OF_CUES = 0.5f;

  final Note note;

  /** The terms of the cues, sorted. */
  private final int[] terms;

  private @Nullable Vectors vectors;
  private int[] passages = {};

  NoteFeatures(Note note) {
    this.note = note;
    terms = Words.termsOf(note.cueLines()).mapToInt(Long::hashCode).distinct().sorted().toArray();
  }

  /** Takes the vectors of a message's notes, and where this one's cues stand among them. */
  void attach(Vectors given, List<Range> cues) {
    vectors = given;
    passages = cues.stream().mapToInt(given::passageOver).filter(passage -> passage >= 0).toArray();
  }

  IntStream passages() {
    return Arrays.stream(passages);
  }

  boolean cuesHold(Word word) {
    return Arrays.binarySearch(terms, Long.hashCode(word.term())) >= 0;
  }

  /** Returns the note's likeness to a vector, given that of its quote. */
  float likeness(float ofQuote, float[] other) {
    if (vectors == null || passages.length == 0) {
      return ofQuote;
    }
    float nearest = -1;
    float second = -1;
    for (int passage : passages) {
      float dot = vectors.dot(passage, other);
      second = Math.max(second, Math.min(nearest, dot));
      nearest = Math.max(nearest, dot);
    }
    float ofCues = passages.length == 1 ? nearest : (nearest + second) / 2;
    return (1 - OF_CUES) * ofQuote + OF_CUES * ofCues;
  }

  /** Returns the highest dot product of a cue with a vector, or 0. */
  float nearestCue(float[] other) {
    float nearest = 0;
    for (int i = 0; vectors != null && i < passages.length; i++) {
      nearest = Math.max(nearest, vectors.dot(passages[i], other));
    }
    return nearest;
  }

  /** Returns what the rules read, with the model's judgement in place of theirs. */
  Gist judged(Gist read) {
    Gist gist = read.with(Mark.LASTING, true).with(Mark.INSTRUCTION, note.instructs());
    return note.isPrivate().map(known -> gist.with(Mark.PRIVATE, known)).orElse(gist);
  }

  long weight() {
    return 100 + (long) Integer.BYTES * terms.length;
  }
}
