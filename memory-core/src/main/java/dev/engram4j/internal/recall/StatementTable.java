package dev.engram4j.internal.recall;

import static java.util.Objects.requireNonNull;

import dev.engram4j.internal.embed.Area;
import dev.engram4j.internal.embed.Calibration;
import dev.engram4j.internal.embed.Gist;
import dev.engram4j.internal.embed.Mark;
import dev.engram4j.internal.embed.Pretence;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.text.ParsedMessage;
import dev.engram4j.internal.text.Range;
import dev.engram4j.internal.text.RolePlay;
import dev.engram4j.internal.text.Sentence;
import dev.engram4j.internal.text.Trait;
import dev.engram4j.internal.text.Word;
import dev.engram4j.internal.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The statements in an {@link EpisodeTable}'s episodes, numbered in the order of those. Until a
 * statement has a vector of its own, it borrows that of its episode's nearest passage. One whose
 * episode is removed stays until the table is compacted.
 */
final class StatementTable {
  /** A sentence that is less likely than this to be of lasting use is chatter or an instruction. */
  private static final float LEAST_LASTING = 0.08f;

  private static final float LEAST_CHANGE = 0.4f;

  /** The probability from which a sentence is listed under a mark, for a closer look. */
  private static final float LISTED = 0.3f;

  /** An answer with more words than this, or with an "I", makes sense without its question. */
  private static final int BARE_WORDS = 8;

  private static final int ROW_BYTES = 64;
  private static final int COLUMN_BYTES = 33;

  /**
   * A sentence of a user's message, or an event of the application.
   *
   * @param doc the doc of its episode
   * @param isEvent whether it is the application's, and so only ever a later word
   * @param asks whether it is a question
   * @param question what the assistant had asked about the user, in the episode before
   * @param isBare whether it makes no sense without that question
   */
  record Row(
      int number,
      int doc,
      Range range,
      boolean isEvent,
      boolean asks,
      @Nullable Range question,
      boolean isBare,
      SentenceFeatures sentence) {}

  final Calibration calibration;
  final Sketches sketches = new Sketches();
  private final List<Row> rows = new ArrayList<>();

  // The statements that may tell of a change, be an instruction, give context, or name a day.
  // Nobody else may alter these sets.
  final BitSet changes = new BitSet();
  final BitSet instructions = new BitSet();
  final BitSet contexts = new BitSet();
  final BitSet dated = new BitSet();

  private final Map<Integer, Vectors> sentenceVectors = new HashMap<>();

  /** For each thread with a role-play, for how many more episodes that is taken to go on. */
  private final Map<Integer, Integer> games = new HashMap<>();

  /** For each doc, the number after that of its last statement. */
  private int[] ends = new int[0];

  private long bytes;

  // Scans over many statements read these columns. Embedding the query has emptied the processor's
  // caches, so each object that a scan touched would cost a wait for memory.

  /** The doc of each statement's episode. */
  int[] docs = new int[0];

  /** The part of its relevance that depends on no request; minus infinity if it tells nothing. */
  float[] priors = new float[0];

  /** The index of its likeliest area, and the square root of the probability of that. */
  byte[] areas = new byte[0];

  float[] inArea = new float[0];

  /** The statements that say that their writer's next messages will not be in earnest. */
  private final BitSet announcements = new BitSet();

  /** The probability that it tells of a change, or NaN if it only asks or tells nothing. */
  float[] change = new float[0];

  /** See {@link SentenceFeatures#nameBits} and {@link SentenceFeatures#termBits}. */
  long[] nameBits = new long[0];

  long[] termBits = new long[0];

  /** Each statement's {@link SentenceFeatures#signs}, or zeros. */
  private long[] signs = new long[0];

  private int width;

  StatementTable(Calibration calibration) {
    this.calibration = calibration;
  }

  /** Returns a value for each area, at the index that {@link #areas} holds for it. */
  static float[] byArea(ToDoubleFunction<Area> value) {
    float[] values = new float[Area.ALL.size()];
    for (int area = 0; area < values.length; area++) {
      values[area] = (float) value.applyAsDouble(Area.ALL.get(area));
    }
    return values;
  }

  /** Returns the numbers in a set, highest first. */
  static IntStream newestFirst(BitSet numbers) {
    return IntStream.iterate(numbers.length() - 1, n -> n >= 0, n -> numbers.previousSetBit(n - 1));
  }

  /**
   * Adds the statements of the newest doc, and returns whether they need vectors of their own.
   *
   * @param before the assistant's message that it follows, if any
   */
  boolean add(int doc, int thread, Episode episode, ParsedMessage message, String before) {
    List<Sentence> said =
        isPlayed(thread, episode) ? List.of() : StatementSplitter.sentencesOf(episode, message);
    boolean isEvent = StatementSplitter.isEvent(episode);
    Range question =
        said.isEmpty() || isEvent ? null : StatementSplitter.questionIn(before).orElse(null);
    for (Sentence statement : said) {
      List<Word> words = statement.words();
      boolean isBare =
          question != null
              && statement.equals(said.get(0))
              && !statement.asks()
              && words.size() <= BARE_WORDS
              && words.stream().noneMatch(word -> word.is(Trait.SELF));
      boolean saysSomething =
          isBare
              ? !words.stream().allMatch(word -> word.is(Trait.ASSENT))
              : !words.stream().allMatch(word -> word.is(Trait.STOP) || word.is(Trait.ASSENT));
      if (saysSomething) {
        List<Word> asked = isBare && question != null ? Words.of(question.of(before)) : List.of();
        var sentence = new SentenceFeatures(episode.text(), words, asked, calibration);
        rows.add(
            new Row(
                size(),
                doc,
                statement.range(),
                isEvent,
                statement.asks(),
                question,
                isBare,
                sentence));
        bytes += ROW_BYTES + sentence.weight();
        updateColumns(size() - 1);
      }
    }
    ends = doc < ends.length ? ends : Arrays.copyOf(ends, DocTable.grown(doc));
    ends[doc] = size();
    return StatementSplitter.needVectors(episode, said);
  }

  /** Lends the vectors of the episode before a doc to that doc's bare answer, if it has one. */
  void lendQuestion(int doc, Vectors ofQuestion) {
    Row first = first(doc) < end(doc) ? row(first(doc)) : null;
    if (first != null && first.isBare() && sketches.accepts(ofQuestion)) {
      int passage = ofQuestion.passageOver(requireNonNull(first.question()));
      if (passage >= 0) {
        first.sentence().attachQuestion(ofQuestion, passage, calibration);
        bytes += (long) Float.BYTES * ofQuestion.dimensions();
        sketches.add(first.number(), ofQuestion, passage);
        updateColumns(first.number());
      }
    }
  }

  /** Lends the vectors of an episode to those of its statements that have none. */
  void borrow(int doc, Vectors ofEpisode) {
    for (int number = first(doc); number < end(doc); number++) {
      if (!row(number).sentence().hasVector()) {
        attach(number, ofEpisode);
      }
    }
  }

  /** Gives an episode's statements their own vectors, which are a passage for each. */
  void attachOwn(int doc, Vectors ofSentences) {
    if (sketches.accepts(ofSentences) && sentenceVectors.putIfAbsent(doc, ofSentences) == null) {
      bytes += ofSentences.weight();
      for (int number = first(doc); number < end(doc); number++) {
        attach(number, ofSentences);
      }
    }
  }

  @Nullable Vectors ownVectors(int doc) {
    return sentenceVectors.get(doc);
  }

  int size() {
    return rows.size();
  }

  Row row(int number) {
    return rows.get(number);
  }

  /** Returns the statements of a doc, in order. */
  List<Row> of(int doc) {
    return rows.subList(first(doc), end(doc));
  }

  /** Returns the number of a doc's first statement, which is {@link #end} if it has none. */
  int first(int doc) {
    return doc == 0 ? 0 : ends[doc - 1];
  }

  int end(int doc) {
    return ends[doc];
  }

  /** Returns whether a message says that the next ones will not be its writer's own. */
  boolean announces(int doc) {
    int next = announcements.nextSetBit(first(doc));
    return next >= 0 && next < end(doc);
  }

  /** Returns whether a sentence tells anything about its writer. */
  boolean tells(int number) {
    return priors[number] > Float.NEGATIVE_INFINITY;
  }

  /** Estimates a statement's cosine with a vector from the signs of both, or gives NaN. */
  float roughCosine(int number, long[] other) {
    if (width == 0 || other.length != width || signs[number * width] == 0) {
      return Float.NaN;
    }
    int differing = 0;
    for (int w = 0; w < width; w++) {
      differing += Long.bitCount(signs[number * width + w] ^ other[w]);
    }
    // The share of differing signs is the angle, and near a right angle the cosine is linear in it.
    return (float) Math.PI * (0.5f - (float) differing / (Long.SIZE * width));
  }

  long weight() {
    long columns = (long) docs.length * COLUMN_BYTES + (long) signs.length * Long.BYTES;
    return bytes + columns + sketches.weight() + (long) Integer.BYTES * ends.length;
  }

  private void attach(int number, Vectors vectors) {
    int passage = vectors.passageOver(row(number).range());
    if (passage >= 0 && sketches.accepts(vectors)) {
      row(number).sentence().attach(vectors, passage, calibration);
      sketches.add(number, vectors, passage);
      updateColumns(number);
    }
  }

  private void updateColumns(int number) {
    Row row = row(number);
    SentenceFeatures sentence = row.sentence();
    if (number == docs.length) {
      grow(DocTable.grown(number));
    }
    Gist gist = sentence.gist();
    boolean tells = gist.is(Mark.LASTING) >= LEAST_LASTING || row.question() != null;
    Area area = gist.mainArea();
    docs[number] = row.doc();
    priors[number] = tells && !row.isEvent() ? Weights.prior(sentence) : Float.NEGATIVE_INFINITY;
    areas[number] = (byte) Area.ALL.indexOf(area);
    inArea[number] = (float) Math.sqrt(gist.in(area));
    change[number] = row.isEvent() || (tells && !row.asks()) ? sentence.change() : Float.NaN;
    changes.set(number, change[number] >= LEAST_CHANGE);
    instructions.set(number, gist.is(Mark.INSTRUCTION) >= Instructions.AMENDS);
    contexts.set(number, Math.max(gist.is(Mark.CONTEXT), gist.is(Mark.HAZARD)) >= LISTED);
    announcements.set(number, sentence.hasVector() && Pretence.isAnnouncedBy(gist));
    dated.set(number, sentence.has(Trait.TIME) || sentence.has(Trait.NUMBER));
    nameBits[number] = sentence.nameBits();
    termBits[number] = sentence.termBits();
    if (width == 0 && sentence.hasVector()) {
      width = sentence.signs().length;
      signs = new long[docs.length * width];
    }
    System.arraycopy(sentence.signs(), 0, signs, number * width, sentence.signs().length);
  }

  private void grow(int capacity) {
    docs = Arrays.copyOf(docs, capacity);
    priors = Arrays.copyOf(priors, capacity);
    areas = Arrays.copyOf(areas, capacity);
    inArea = Arrays.copyOf(inArea, capacity);
    change = Arrays.copyOf(change, capacity);
    nameBits = Arrays.copyOf(nameBits, capacity);
    termBits = Arrays.copyOf(termBits, capacity);
    signs = Arrays.copyOf(signs, capacity * width);
  }

  private boolean isPlayed(int thread, Episode episode) {
    int left = games.getOrDefault(thread, 0);
    int after = RolePlay.episodesLeft(left, episode);
    games.compute(thread, (same, before) -> after > 0 ? after : null);
    return left > 0 && after > 0;
  }
}
