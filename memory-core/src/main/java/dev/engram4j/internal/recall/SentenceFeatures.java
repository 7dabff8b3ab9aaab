package dev.engram4j.internal.recall;

import dev.engram4j.internal.embed.Area;
import dev.engram4j.internal.embed.Calibration;
import dev.engram4j.internal.embed.Gist;
import dev.engram4j.internal.embed.Mark;
import dev.engram4j.internal.embed.TokenSigns;
import dev.engram4j.internal.embed.VectorMath;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.text.Cue;
import dev.engram4j.internal.text.NamedDays;
import dev.engram4j.internal.text.Trait;
import dev.engram4j.internal.text.Word;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a statement, or the sentence of a fact, says: all that it takes to compare it. */
final class SentenceFeatures {
  static final int OBJECT_BYTES = 560;

  /** How sure a word such as "now" or "quit" makes it that the sentence tells of a change. */
  private static final float CHANGE_OF_WORD = 0.35f;

  /** The cosine that is assumed of two sentences that have the same words and no vectors. */
  private static final float COSINE_OF_SAME_WORDS = 0.8f;

  /** The share by which a doubt counts for more if the sentence is about the law, grief or sex. */
  private static final float OF_GRAVE_AREA = 0.6f;

  private static final int FRAGMENT_TERMS = 3;
  private static final long[] NO_SIGNS = {};

  private final int traits;
  private final long wording;
  private final boolean isSecret;

  /** Its terms, sorted. */
  private final int[] terms;

  /** Those of its terms that are names or codes, sorted. */
  private final int[] names;

  private final float[] wordEvidence;

  /** What a model has added, if this is the quote of a note. */
  final @Nullable NoteFeatures noted;

  private Gist gist;
  private @Nullable Vectors vectors;
  private int passage;

  /** For a bare answer, the unit vector of the question that gives it its meaning. */
  private float @Nullable [] question;

  private long[] signs = NO_SIGNS;

  /** The days that it names, once a query has needed them. Searches run side by side. */
  private volatile @Nullable List<NamedDays> days;

  /**
   * Takes the sentence's words, whose positions are in the given text.
   *
   * @param asked for a bare answer, the words of its question; otherwise none
   */
  SentenceFeatures(String text, List<Word> words, List<Word> asked, Calibration calibration) {
    this(text, words, asked, calibration, null);
  }

  SentenceFeatures(
      String text,
      List<Word> words,
      List<Word> asked,
      Calibration calibration,
      @Nullable NoteFeatures noted) {
    this.noted = noted;
    int all = 0;
    int[] found = new int[words.size() + asked.size()];
    int[] named = new int[words.size()];
    int termCount = 0;
    int nameCount = 0;
    for (Word word : words) {
      all |= word.traits();
      if (!word.is(Trait.STOP)) {
        found[termCount++] = Long.hashCode(word.term());
        if (word.is(Trait.CODE) || (EpisodeFeatures.isName(text, word) && !word.is(Trait.TIME))) {
          named[nameCount++] = Long.hashCode(word.term());
        }
      }
    }
    for (Word word : asked) {
      if (!word.is(Trait.STOP)) {
        found[termCount++] = Long.hashCode(word.term());
      }
    }
    traits = all;
    isSecret =
        (noted == null || noted.note.isPrivate().isEmpty())
            && !words.isEmpty()
            && Cue.SECRET.isIn(
                text.substring(words.get(0).start(), words.get(words.size() - 1).end()));
    wording = 31 * EpisodeFeatures.wordingOf("", asked) + EpisodeFeatures.wordingOf(text, words);
    terms = sorted(found, termCount);
    names = sorted(named, nameCount);
    wordEvidence = calibration.wordEvidence(words);
    gist = judged(calibration.gistOf(wordEvidence, null));
  }

  /** Makes a passage of some vectors the sentence's own, in place of any other. */
  void attach(Vectors given, int index, Calibration calibration) {
    vectors = given;
    passage = index;
    read(given, calibration);
  }

  /** Lets a bare answer mean what a passage of its question does, too. */
  void attachQuestion(Vectors given, int index, Calibration calibration) {
    question = new float[given.dimensions()];
    given.addTo(question, 1, index);
    if (vectors != null) {
      read(vectors, calibration);
    }
  }

  private void read(Vectors own, Calibration calibration) {
    float[] vector = question == null ? new float[own.dimensions()] : question.clone();
    own.addTo(vector, 1, passage);
    VectorMath.normalize(vector);
    gist = judged(calibration.gistOf(wordEvidence, vector));
    if (calibration.centre().length == vector.length) {
      VectorMath.add(vector, -1, calibration.centre());
    }
    signs = new long[VectorMath.longsFor(vector.length)];
    for (int d = 0; d < vector.length; d++) {
      signs[d >> 6] |= (vector[d] < 0 ? 1L : 0L) << d;
    }
  }

  private Gist judged(Gist read) {
    return noted == null ? read : noted.judged(read);
  }

  boolean has(Trait trait) {
    return trait.in(traits);
  }

  boolean holds(Word word) {
    return Arrays.binarySearch(terms, Long.hashCode(word.term())) >= 0;
  }

  /** See {@link EpisodeFeatures#wording}. */
  long wording() {
    return wording;
  }

  Gist gist() {
    return gist;
  }

  /** Returns the probability that it tells of a change. */
  float change() {
    return 1 - (1 - gist.is(Mark.CHANGE)) * (has(Trait.CHANGE) ? 1 - CHANGE_OF_WORD : 1);
  }

  /** Returns the probability that it is private. */
  float privacy() {
    float grave =
        Math.max(gist.in(Area.LAW), Math.max(gist.in(Area.GRIEF), gist.in(Area.INTIMACY)));
    return isSecret ? 1 : Math.min(1, gist.is(Mark.PRIVATE) * (1 + OF_GRAVE_AREA * grave));
  }

  /** Returns whether it has so few words that it takes its subject from the sentences beside it. */
  boolean isFragment() {
    return noted == null && terms.length <= FRAGMENT_TERMS && gist.is(Mark.CONTEXT) < 0.5;
  }

  boolean hasVector() {
    return vectors != null;
  }

  /** Returns the dot product of its unit vector and another, or 0. A note's cues count too. */
  float dot(float[] other) {
    float own = dotOfOwnWords(other);
    if (noted != null) {
      return noted.likeness(own, other);
    }
    return question == null ? own : Math.max(own, VectorMath.dot(question, other));
  }

  /** Returns the same without any cues or question. */
  float dotOfOwnWords(float[] other) {
    return vectors == null ? 0 : vectors.dot(passage, other);
  }

  /** Returns its token vectors, if it is a whole text that has some. */
  TokenSigns tokens() {
    return vectors == null ? TokenSigns.NONE : vectors.tokens();
  }

  /** Returns the days that it names, given how to find them the first time. */
  List<NamedDays> days(Supplier<List<NamedDays>> parse) {
    List<NamedDays> known = days;
    if (known == null) {
      known = parse.get();
      days = known;
    }
    return known;
  }

  /** Returns the cosine with the start of a text, or 0 if it has no vector. */
  float cosine(Vectors other) {
    return vectors == null ? 0 : vectors.cosine(passage, other, 0);
  }

  /** Returns the cosine with another sentence, or 0 unless both have a vector. */
  float cosine(SentenceFeatures other) {
    return vectors == null || other.vectors == null
        ? 0
        : vectors.cosine(passage, other.vectors, other.passage);
  }

  /** Returns what stands in for the cosine of two sentences that do not both have a vector. */
  float likenessOfWords(SentenceFeatures other) {
    int fewer = Math.max(2, Math.min(terms.length, other.terms.length));
    return COSINE_OF_SAME_WORDS * shared(terms, other.terms) / fewer;
  }

  /** Returns the signs of its vector, less what all texts share. Nobody may change them. */
  long[] signs() {
    return signs;
  }

  /** Returns a bit for each of its names, by which most pairs are seen to share none. */
  long nameBits() {
    return bitsOf(names);
  }

  /** Returns a bit for each of its terms, to test against the {@link #nameBits} of another. */
  long termBits() {
    return bitsOf(terms);
  }

  boolean sharesNameWith(SentenceFeatures other) {
    // A name that opens its sentence is known for one only from the other sentence.
    return shared(names, other.terms) > 0 || shared(other.names, terms) > 0;
  }

  long weight() {
    return OBJECT_BYTES
        + (long) Integer.BYTES * (terms.length + names.length)
        + (noted == null ? 0 : noted.weight());
  }

  private static long bitsOf(int[] hashes) {
    long bits = 0;
    for (int hash : hashes) {
      bits |= 1L << (hash >>> 8);
    }
    return bits;
  }

  private static int[] sorted(int[] values, int count) {
    int[] kept = Arrays.copyOf(values, count);
    Arrays.sort(kept);
    return kept;
  }

  private static int shared(int[] some, int[] others) {
    int count = 0;
    for (int i = 0; i < some.length && others.length > 0; i++) {
      count += Arrays.binarySearch(others, some[i]) >= 0 ? 1 : 0;
    }
    return count;
  }
}
