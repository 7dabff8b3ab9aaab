package dev.engram4j.internal.recall;

import dev.engram4j.internal.embed.TokenSigns;
import dev.engram4j.internal.embed.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * For each of a query's terms, how like it the nearest word of an episode is. This finds "puppy"
 * for "dog" in a message that is mostly about something else.
 */
final class TokenMatch {
  static final int MOST_TERMS = 12;

  // The furthest that a signal looks from an episode, in turns.
  static final int FAR_BEFORE = 4;
  static final int FAR_AFTER = 2;

  // The likeness assumed where an episode holds the very word, and where it has no token vectors.
  private static final float SAME_WORD = 0.65f;
  private static final float UNKNOWN = 0.15f;

  /** How steeply the odds of a true match rise with likeness. */
  private static final double SHARPNESS = 8;

  // Smoothing: the shortlist is taken to have this many more episodes of ordinary likeness, so that
  // the mean over a tiny one is still of use.
  private static final int PRIOR_RIVALS = 5;
  private static final double PRIOR_LIKENESS = 0.3;

  private final EpisodeTable table;
  private final KeywordMatch keywords;
  private final int[] shortlist;
  private final List<Term> terms;
  private final float totalWeight;
  private final Map<Integer, float[]> likeness = new HashMap<>();
  private double[] rivalOdds = new double[0];

  @SuppressWarnings(
      "UnusedVariable") // Without a place for their sum, the JIT would drop the reads.
  private long prefetched;

  TokenMatch(EpisodeTable table, KeywordMatch keywords, int[] shortlist) {
    this.table = table;
    this.keywords = keywords;
    this.shortlist = shortlist;
    terms = keywords.terms.subList(0, Math.min(MOST_TERMS, keywords.terms.size()));
    totalWeight = keywords.weightOf((1 << terms.size()) - 1);
  }

  /** Returns the weighted mean of the terms' best likeness in an episode and some around it. */
  double around(int doc, int before, int after) {
    float[] best = best(doc, before, after);
    double sum = 0;
    for (int t = 0; t < best.length; t++) {
      sum += terms.get(t).weight() / totalWeight * best[t];
    }
    return sum;
  }

  /** Like {@link #around}, but a term counts only as far as the rest of the shortlist lacks it. */
  double standingOut(int doc) {
    if (rivalOdds.length != terms.size()) {
      rivalOdds = meanOdds();
    }
    float[] best = nearby(doc);
    double sum = 0;
    for (int t = 0; t < best.length; t++) {
      sum += terms.get(t).weight() / totalWeight * Math.log(1 + odds(best[t]) / rivalOdds[t]);
    }
    return sum / 2;
  }

  private double[] meanOdds() {
    double[] sums = new double[terms.size()];
    Arrays.fill(sums, PRIOR_RIVALS * odds(PRIOR_LIKENESS));
    for (int doc : shortlist) {
      float[] best = nearby(doc);
      Arrays.setAll(sums, t -> sums[t] + odds(best[t]));
    }
    Arrays.setAll(sums, t -> sums[t] / (shortlist.length + PRIOR_RIVALS));
    return sums;
  }

  private static double odds(double likeness) {
    return Math.exp(SHARPNESS * likeness);
  }

  private float[] nearby(int doc) {
    return best(doc, 2, 1);
  }

  /**
   * Embedding the query has emptied the processor's caches. Reads that follow closely wait for
   * memory together, where the matching would wait for one text after another.
   */
  private void prefetch() {
    List<TokenSigns> texts = new ArrayList<>();
    for (int doc : shortlist) {
      for (int neighbour : table.threads.around(doc, FAR_BEFORE, FAR_AFTER)) {
        Vectors vectors = table.vectors(neighbour);
        texts.add(vectors == null ? TokenSigns.NONE : vectors.tokens());
      }
    }
    for (TokenSigns text : texts) {
      prefetched += text.prefetch();
    }
  }

  private float[] best(int doc, int before, int after) {
    if (likeness.isEmpty()) {
      prefetch();
    }
    float[] best = new float[terms.size()];
    for (int neighbour : table.threads.around(doc, before, after)) {
      float[] own = likeness.computeIfAbsent(neighbour, this::measure);
      for (int t = 0; t < best.length; t++) {
        best[t] = Math.max(best[t], own[t]);
      }
    }
    return best;
  }

  private float[] measure(int doc) {
    Vectors vectors = table.vectors(doc);
    float[] found = new float[terms.size()];
    for (int t = 0; t < found.length; t++) {
      Term term = terms.get(t);
      boolean hasTokens = term.firstToken() < term.endToken();
      int same = hasTokens ? keywords.held(doc) : keywords.begun(doc);
      float near = vectors == null || !hasTokens ? UNKNOWN : term.likenessIn(vectors.tokens());
      found[t] = Math.max(near, (same & (1 << t)) == 0 ? 0 : SAME_WORD);
    }
    return found;
  }
}
