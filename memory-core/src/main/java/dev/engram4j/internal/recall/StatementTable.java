package dev.engram4j.internal.recall;

import dev.engram4j.internal.embed.Calibration;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.text.Range;
import dev.engram4j.internal.text.RolePlay;
import dev.engram4j.internal.text.Sentence;
import dev.engram4j.internal.text.Trait;
import dev.engram4j.internal.text.Word;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * The statements in an {@link EpisodeTable}'s episodes, numbered in the order of those. Until a
 * statement has a vector of its own, it borrows that of its episode's nearest passage. One whose
 * episode is removed stays until the table is compacted.
 */
public final class StatementTable {
  /** A sentence that is less likely than this to be of lasting use is chatter or an instruction. */
  private static final float LEAST_LASTING = 0.08f;

  private static final float LEAST_CHANGE = 0.4f;
  private static final int SHORT_CHARS = 100;
  private static final int ROW_BYTES = 64;

  /**
   * A sentence of a user's message.
   *
   * @param doc its episode's
   * @param asks whether it is a question
   */
  public record Row(int number, int doc, Range range, boolean asks, SentenceFeatures sentence) {}

  private final Calibration calibration;
  private final ToDoubleFunction<Row> priors;
  private final List<Row> rows = new ArrayList<>();
  private final Sketches sketches = new Sketches();
  private final BitSet changes = new BitSet();
  private final Map<Integer, Vectors> sentenceVectors = new HashMap<>();

  /** For each thread with a role-play, for how many more episodes that is taken to go on. */
  private final Map<Integer, Integer> games = new HashMap<>();

  /** For each doc, the number after that of its last statement. */
  private int[] ends = new int[0];

  private final StatementColumns columns = new StatementColumns();

  private long bytes;

  StatementTable(Calibration calibration, ToDoubleFunction<Row> priors) {
    this.calibration = calibration;
    this.priors = priors;
  }

  StatementTable emptyCopy() {
    return new StatementTable(calibration, priors);
  }

  /** Adds the statements of the newest doc, and returns whether they need vectors of their own. */
  boolean add(int doc, int thread, Episode episode, List<Word> words) {
    List<Sentence> said =
        isPlayed(thread, episode) ? List.of() : StatementSplitter.sentencesOf(episode);
    int to = 0;
    for (Sentence statement : said) {
      Range range = statement.range();
      int from = to;
      while (from < words.size() && words.get(from).start() < range.start()) {
        from++;
      }
      to = from;
      while (to < words.size() && words.get(to).end() <= range.end()) {
        to++;
      }
      if (words.subList(from, to).stream()
          .allMatch(word -> word.is(Trait.STOP) || word.is(Trait.ASSENT))) {
        continue;
      }
      SentenceFeatures sentence =
          new SentenceFeatures(episode.text(), words.subList(from, to), calibration);

      rows.add(new Row(rows.size(), doc, range, statement.asks(), sentence));
      bytes += ROW_BYTES + sentence.weight();
      updateColumns(rows.size() - 1);
    }
    ends = doc < ends.length ? ends : Arrays.copyOf(ends, EpisodeTable.grown(doc));
    ends[doc] = rows.size();
    return !said.isEmpty() && !StatementSplitter.isWhole(episode, said);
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

  public Calibration calibration() {
    return calibration;
  }

  public int size() {
    return rows.size();
  }

  public Row row(int number) {
    return rows.get(number);
  }

  /** Returns the number of a doc's first statement, which is {@link #end} if it has none. */
  public int first(int doc) {
    return doc == 0 ? 0 : ends[doc - 1];
  }

  public int end(int doc) {
    return ends[doc];
  }

  /** Returns a statement's range with the sentences beside it, as long as all of that is short. */
  public Range withShortNeighbours(int number) {
    int doc = row(number).doc();
    Range range = row(number).range();
    for (int other : new int[] {number + 1, number - 1}) {
      if (other >= first(doc) && other < end(doc) && tells(other) && !row(other).asks()) {
        Range beside = row(other).range();
        Range both = range.with(beside);
        boolean adjoins = both.length() <= range.length() + beside.length() + 2;
        range = adjoins && both.length() <= SHORT_CHARS ? both : range;
      }
    }
    return range;
  }

  /** Returns whether a sentence tells anything about its writer. */
  public boolean tells(int number) {
    return columns.priors[number] > Float.NEGATIVE_INFINITY;
  }

  public StatementColumns columns() {
    return columns;
  }

  /** Returns the statements that tell of a change. Nobody may alter the set. */
  public BitSet changes() {
    return changes;
  }

  public Sketches sketches() {
    return sketches;
  }

  long weight() {
    return bytes + columns.weight() + sketches.weight() + (long) Integer.BYTES * ends.length;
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
    boolean tells = row.sentence().gist().lasting() >= LEAST_LASTING;
    float prior = tells ? (float) priors.applyAsDouble(row) : Float.NEGATIVE_INFINITY;
    columns.set(number, row.doc(), row.sentence(), prior, row.asks());
    changes.set(number, columns.changes[number] >= LEAST_CHANGE);
  }

  private boolean isPlayed(int thread, Episode episode) {
    int left = games.getOrDefault(thread, 0);
    int after = RolePlay.episodesLeft(left, episode);
    games.compute(thread, (same, before) -> after > 0 ? after : null);
    return left > 0 && after > 0;
  }
}
