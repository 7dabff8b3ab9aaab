package dev.engram4j.internal.recall;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How near an owner's passages are to a question: estimated for all episodes, and exact on demand.
 * An episode that has no vectors yet gets what its keywords lead one to expect.
 */
final class MeaningMatch {
  private static final Cosines NONE = new Cosines(0, 0, 0);

  private final EpisodeTable table;
  private final KeywordMatch keywords;
  private final float @Nullable [] query;
  private final float[] mean;
  private final float[] distinctQuery;
  private final float[] focus;
  private final float queryAlongMean;
  private final float meanSquared;
  private final float[] estimates;
  private final Map<Integer, Cosines> exact = new HashMap<>();

  /**
   * The best passage's cosines.
   *
   * @param plain with the question
   * @param distinct the same, once what all of the owner's passages share is taken from both
   * @param focused with the question's rare words alone
   */
  record Cosines(float plain, float distinct, float focused) {}

  MeaningMatch(Inquiry inquiry, EpisodeTable table, KeywordMatch keywords) {
    this.table = table;
    this.keywords = keywords;
    float[] meaning = inquiry.meaning();
    query = meaning != null && meaning.length == table.sketches().dimensions() ? meaning : null;
    mean = table.sketches().mean();
    meanSquared = VectorMath.dot(mean, mean);
    distinctQuery = new float[mean.length];
    focus = new float[mean.length];
    estimates = new float[table.slots()];
    if (query != null) {
      VectorMath.add(distinctQuery, 1, query);
      VectorMath.add(distinctQuery, -1, mean);
      VectorMath.normalize(distinctQuery);
      aimFocus(query);
      float[] both = distinctQuery.clone();
      VectorMath.add(both, 1, focus);
      table.sketches().estimate(VectorMath.normalize(both), estimates);
    }
    queryAlongMean = VectorMath.dot(distinctQuery, mean);
  }

  /** Returns whether both the question and the owner have vectors. */
  boolean isPossible() {
    return query != null;
  }

  float estimate(int slot) {
    return table.vectors(slot) == null ? keywords.score(slot) : estimates[slot];
  }

  Cosines of(int slot) {
    return slot == Threads.NONE || query == null
        ? NONE
        : exact.computeIfAbsent(slot, this::measure);
  }

  private Cosines measure(int slot) {
    Vectors vectors = table.vectors(slot);
    if (vectors == null || query == null) {
      float expected = 0.55f * keywords.weightOf(keywords.held(slot));
      return new Cosines(0.1f + expected, expected, expected);
    }
    float plain = -1;
    float distinct = -1;
    for (int p = 0; p < vectors.passages(); p++) {
      float alongMean = vectors.dot(p, mean);
      double length = Math.sqrt(Math.max(0.01, 1 - 2 * alongMean + meanSquared));
      plain = Math.max(plain, vectors.dot(p, query));
      distinct =
          Math.max(distinct, (float) ((vectors.dot(p, distinctQuery) - queryAlongMean) / length));
    }
    return new Cosines(plain, distinct, vectors.bestDot(focus));
  }

  /** A passage's vector is the mean of its tokens', so weighing the tokens anew refocuses it. */
  private void aimFocus(float[] whole) {
    for (Term term : keywords.terms()) {
      int first = term.firstToken();
      int end = term.tokens().dimensions() == focus.length ? term.endToken() : first;
      for (int token = first; token < end; token++) {
        term.tokens().addTo(focus, term.weight() / (end - first), token);
      }
    }
    if (VectorMath.dot(focus, focus) == 0) {
      VectorMath.add(focus, 1, whole);
    }
    VectorMath.add(VectorMath.normalize(focus), -0.5f, mean);
    VectorMath.normalize(focus);
  }
}
