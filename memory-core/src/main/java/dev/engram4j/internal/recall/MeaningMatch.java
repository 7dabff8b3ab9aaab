package dev.engram4j.internal.recall;

import static dev.engram4j.internal.recall.DocTable.NONE;

import dev.engram4j.internal.embed.CosineScale;
import dev.engram4j.internal.embed.Vectors;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How near an owner's passages are to a query: estimated for all episodes, and exact on demand. An
 * episode that has no vectors yet gets what its keywords lead one to expect.
 */
final class MeaningMatch {
  private static final Cosines NOTHING = new Cosines(0, 0);
  static final float COSINE_OF_ALL_KEYWORDS = 0.55f;
  private static final float USUAL_CONTINUITY = 0.4f;

  private final EpisodeTable table;
  private final KeywordMatch keywords;
  private final float @Nullable [] asked;
  private final Centring centring;
  private final CosineScale scale;
  private final float[] estimates;
  private final float[] threadEstimates;
  private final Map<Integer, Cosines> exact = new HashMap<>();

  /**
   * The best passage's cosines.
   *
   * @param plain with the query, on the standard scale
   * @param distinct the same, once what all of the owner's passages share is taken from both
   */
  record Cosines(float plain, float distinct) {}

  MeaningMatch(ParsedQuery query, EpisodeTable table, KeywordMatch keywords) {
    this.table = table;
    this.keywords = keywords;
    asked = table.sketches.comparable(query.meaning);
    centring = new Centring(table.sketches.mean(), asked);
    scale = query.scale;
    estimates = new float[table.docs()];
    threadEstimates = new float[table.threads.count()];
    if (asked != null) {
      estimateAll();
    }
  }

  /** Returns whether both the query and the owner have vectors. */
  boolean isPossible() {
    return asked != null;
  }

  float estimate(int doc) {
    return estimates[doc];
  }

  /** Returns the best estimate in an episode's thread. */
  float threadEstimate(int doc) {
    return threadEstimates[table.threads.of(doc)];
  }

  Cosines of(int doc) {
    return doc == NONE ? NOTHING : exact.computeIfAbsent(doc, this::measure);
  }

  /** Returns how like the episode before it an episode begins. */
  float continuity(int doc) {
    int before = table.threads.previous(doc);
    if (before == NONE) {
      return 0;
    }
    Vectors own = table.vectors(doc);
    Vectors other = table.vectors(before);
    return own == null || other == null
        ? USUAL_CONTINUITY
        : scale.standardise(own.cosine(0, other, 0));
  }

  private void estimateAll() {
    table.sketches.estimate(centring.direction, estimates);
    for (int doc = 0; doc < estimates.length; doc++) {
      if (!table.isSketched(doc)) {
        estimates[doc] = keywords.score(doc);
      }
      int thread = table.threads.of(doc);
      if (estimates[doc] > threadEstimates[thread]) {
        threadEstimates[thread] = estimates[doc];
      }
    }
  }

  private Cosines measure(int doc) {
    Vectors vectors = table.vectors(doc);
    if (vectors == null || asked == null) {
      float expected = COSINE_OF_ALL_KEYWORDS * keywords.weightOf(keywords.held(doc));
      return new Cosines(expected, expected);
    }
    float plain = -1;
    float distinct = -1;
    for (int p = 0; p < vectors.passages(); p++) {
      float cosine = vectors.dot(p, asked);
      plain = Math.max(plain, cosine);
      distinct = Math.max(distinct, centring.cosine(cosine, vectors.dot(p, centring.mean)));
    }
    return new Cosines(scale.standardise(plain), distinct);
  }
}
