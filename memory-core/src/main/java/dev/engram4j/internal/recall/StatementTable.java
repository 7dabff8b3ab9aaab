package dev.engram4j.internal.recall;

import static java.util.Objects.requireNonNull;

import dev.engram4j.internal.embed.Area;
import dev.engram4j.internal.embed.Calibration;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.Notes;
import dev.engram4j.internal.text.Range;
import dev.engram4j.internal.text.Sentence;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The statements in an {@link EpisodeTable}'s episodes, numbered in the order of those. Notes join
 * as they are taken, in place of the statements that they overlap. Until a statement has a vector
 * of its own, it borrows that of its episode's nearest passage. One whose episode is removed stays
 * until the table is compacted.
 */
final class StatementTable {

  private static final float LEAST_CHANGE = 0.4f;

  private static final int ROW_BYTES = 96;

  /** What a row from a card takes, with the sentence that it will have. */
  private static final int CARDED_BYTES = 300 + SentenceFeatures.OBJECT_BYTES;

  private static final int COLUMN_BYTES = 33;

  final Calibration calibration;
  final Sketches sketches = new Sketches();
  final NoteTable notes = new NoteTable();
  private final List<Row> rows = new ArrayList<>();

  // The statements that may tell of a change, be an instruction, give context, or name a day.
  // Nobody else may alter these sets.
  final BitSet changes = new BitSet();
  final BitSet instructions = new BitSet();
  final BitSet contexts = new BitSet();
  final BitSet dated = new BitSet();

  private final Map<Integer, Vectors> sentenceVectors = new HashMap<>();

  /** The statements that a model has read and not noted. */
  private final BitSet passedOver = new BitSet();

  /** The statements in whose place there is a note. */
  private final BitSet replaced = new BitSet();

  // For each doc, the numbers of the statements that the rules found: the first, and one past the
  // last.
  private int[] starts = new int[0];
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
   * Adds the statements of the newest doc.
   *
   * @param before the assistant's message that it follows, if any
   */
  void add(int doc, List<Sentence> said, Episode episode, String before) {
    add(doc, StatementRows.of(said, episode, before, doc, size(), calibration));
  }

  /** Adds the statements of the newest doc from its card, with the way to read each one. */
  void add(int doc, List<Card.Statement> carded, Function<Row.Cut, SentenceFeatures> reader) {
    List<Row> made = new ArrayList<>(carded.size());
    for (Card.Statement one : carded) {
      Row.Cut cut = one.cut();
      sketches.add(size() + made.size(), one.sketch());
      made.add(new Row(size() + made.size(), doc, cut, one.profile(), () -> reader.apply(cut)));
    }
    add(doc, made);
  }

  private void add(int doc, List<Row> made) {
    if (doc >= ends.length) {
      starts = Arrays.copyOf(starts, DocTable.grown(doc));
      ends = Arrays.copyOf(ends, starts.length);
    }
    starts[doc] = size();
    made.forEach(this::append);
    ends[doc] = size();
  }

  /** Returns whether a doc's first statement is a bare answer. */
  boolean opensBare(int doc) {
    return first(doc) < end(doc) && row(first(doc)).isBare();
  }

  /** Adds the notes on a doc's message, whose quotes all stand in its text. */
  void addNotes(int doc, String text, Notes taken) {
    List<Row> ruled = List.copyOf(of(doc));
    List<Row> noted = StatementRows.of(taken, text, ruled, doc, size(), calibration);
    noted.forEach(this::append);
    for (Row row : ruled) {
      replaced.set(
          row.number(), noted.stream().anyMatch(note -> note.range().overlaps(row.range())));
      passedOver.set(row.number(), taken.isComplete());
      updateColumns(row.number());
    }
    notes.add(
        new NoteTable.Taken(
            doc, taken, noted, ruled.stream().filter(row -> !replaced.get(row.number())).toList()));
  }

  /**
   * Gives the notes on a message their vectors, which are a passage for each quote and each cue.
   */
  void attachNotes(long serial, Vectors given) {
    NoteTable.Taken taken = notes.withSerial(serial);
    if (taken == null || taken.vectors != null || !sketches.accepts(given)) {
      return;
    }
    taken.vectors = given;
    bytes += given.weight();
    List<List<Range>> ranges = taken.notes.ranges();
    for (int n = 0; n < ranges.size(); n++) {
      int number = taken.noted.get(n).number();
      NoteFeatures noted = requireNonNull(row(number).sentence().noted);
      noted.attach(given, ranges.get(n).subList(1, ranges.get(n).size()));
      noted.passages().forEach(cue -> sketches.add(number, given, cue));
      attach(number, given, ranges.get(n).get(0));
    }
  }

  /** Lends the vectors of the episode before a doc to that doc's bare answer, if it has one. */
  void lendQuestion(int doc, Vectors ofQuestion) {
    if (opensBare(doc) && sketches.accepts(ofQuestion)) {
      Row first = row(first(doc));
      int passage = ofQuestion.passageOver(requireNonNull(first.question()));
      if (passage >= 0) {
        first.sentence().attachQuestion(ofQuestion, passage, calibration);
        bytes += (long) Float.BYTES * ofQuestion.dimensions();
        sketch(first, ofQuestion, passage);
      }
    }
  }

  /** Lends the vectors of an episode to those of its statements that have none. */
  void borrow(int doc, Vectors ofEpisode) {
    for (Row row : of(doc)) {
      if (!row.sentence().hasVector()) {
        attach(row.number(), ofEpisode, row.range());
      }
    }
  }

  /** Gives an episode's statements their own vectors, which are a passage for each. */
  void attachOwn(int doc, Vectors ofSentences) {
    if (sketches.accepts(ofSentences) && sentenceVectors.putIfAbsent(doc, ofSentences) == null) {
      bytes += ofSentences.weight();
      for (int number = first(doc); number < end(doc); number++) {
        attach(number, ofSentences, row(number).range());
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

  /** Returns the statements and notes of a doc, in order. */
  List<Row> of(int doc) {
    NoteTable.Taken taken = notes.on(doc);
    return taken == null ? rows.subList(first(doc), end(doc)) : taken.all;
  }

  /** Returns whether a model has read a statement, and found it not worth a note. */
  boolean isPassedOver(int number) {
    return passedOver.get(number);
  }

  /** Returns whether a message says that the next ones will not be its writer's own. */
  boolean announces(int doc) {
    int next = announcements.nextSetBit(first(doc));
    return next >= 0 && next < end(doc);
  }

  boolean mayInstruct(int doc) {
    return of(doc).stream().anyMatch(row -> instructions.get(row.number()));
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
    return bytes + columns + sketches.weight() + notes.weight() + 2L * Integer.BYTES * ends.length;
  }

  private int first(int doc) {
    return starts[doc];
  }

  private int end(int doc) {
    return ends[doc];
  }

  private void append(Row row) {
    rows.add(row);
    bytes += ROW_BYTES + (row.isCarded() ? CARDED_BYTES : row.sentence().weight());
    updateColumns(row.number());
  }

  private void attach(int number, Vectors vectors, Range range) {
    int passage = vectors.passageOver(range);
    if (passage >= 0 && sketches.accepts(vectors)) {
      row(number).sentence().attach(vectors, passage, calibration);
      sketch(row(number), vectors, passage);
    }
  }

  /** Lets scans know of a row's new vector, unless its card has. */
  private void sketch(Row row, Vectors vectors, int passage) {
    if (!row.isCarded()) {
      sketches.add(row.number(), vectors, passage);
      updateColumns(row.number());
    }
  }

  private void updateColumns(int number) {
    Row row = row(number);
    Profile profile = row.profile();
    if (number == docs.length) {
      grow(DocTable.grown(number));
    }
    // To miss a hazard costs too much to leave to a model that may be a weak one.
    boolean counts =
        (profile.has(Profile.MAY_BE_HAZARD) || !passedOver.get(number)) && !replaced.get(number);
    boolean tells = counts && profile.has(Profile.MAY_LAST);
    docs[number] = row.doc();
    priors[number] = tells && !row.isEvent() ? profile.prior() : Float.NEGATIVE_INFINITY;
    areas[number] = profile.area();
    inArea[number] = profile.inArea();
    change[number] = row.isEvent() || (tells && !row.asks()) ? profile.change() : Float.NaN;
    changes.set(number, change[number] >= LEAST_CHANGE);
    instructions.set(number, counts && profile.has(Profile.MAY_INSTRUCT));
    contexts.set(number, counts && profile.has(Profile.MAY_BE_CONTEXT));
    announcements.set(number, profile.has(Profile.ANNOUNCES));
    dated.set(number, !replaced.get(number) && profile.has(Profile.MAY_NAME_DAY));
    nameBits[number] = profile.nameBits();
    termBits[number] = profile.termBits();
    if (width == 0 && profile.signs().length > 0) {
      width = profile.signs().length;
      signs = new long[docs.length * width];
    }
    System.arraycopy(profile.signs(), 0, signs, number * width, profile.signs().length);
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
}
