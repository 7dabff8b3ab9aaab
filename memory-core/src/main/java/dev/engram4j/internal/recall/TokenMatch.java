package dev.engram4j.internal.recall;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * For each of a question's terms, how like it the nearest word of an episode is. This finds "puppy"
 * for "dog" in a message that is mostly about something else.
 */
final class TokenMatch {
  private static final int MOST_TERMS = 12;

  /** What stands in for a cosine where the word itself occurs, and where nothing was embedded. */
  private static final float SAME_WORD = 0.65f;

  private static final float UNKNOWN = 0.15f;

  private final EpisodeTable table;
  private final KeywordMatch keywords;
  private final List<Term> terms;
  private final float totalWeight;
  private final float[] nothing;
  private final Map<Integer, float[]> likeness = new HashMap<>();

  TokenMatch(EpisodeTable table, KeywordMatch keywords) {
    this.table = table;
    this.keywords = keywords;
    terms = keywords.terms().subList(0, Math.min(MOST_TERMS, keywords.terms().size()));
    totalWeight = keywords.weightOf((1 << terms.size()) - 1);
    nothing = new float[terms.size()];
  }

  /** Returns the weighted mean, over the terms, of the best likeness in any of some episodes. */
  float across(int... slots) {
    float[] best = new float[terms.size()];
    for (int slot : slots) {
      float[] own = of(slot);
      for (int t = 0; t < best.length; t++) {
        best[t] = Math.max(best[t], own[t]);
      }
    }
    float sum = 0;
    for (int t = 0; t < best.length; t++) {
      sum += terms.get(t).weight() / totalWeight * best[t];
    }
    return sum;
  }

  /** Returns the mean, over a term's tokens, of the cosine with the nearest token of a text. */
  static float likeness(Term term, TokenSigns text) {
    int first = term.firstToken();
    int end = term.endToken();
    float sum = 0;
    for (int token = first; token < end; token++) {
      int nearest = text.nearest(term.tokens(), token);
      sum += nearest < 0 ? 0 : text.cosine(nearest, term.tokens(), token);
    }
    return sum / Math.max(1, end - first);
  }

  float[] of(int slot) {
    return slot == Threads.NONE ? nothing : likeness.computeIfAbsent(slot, this::measure);
  }

  private float[] measure(int slot) {
    Vectors vectors = table.vectors(slot);
    float[] found = new float[terms.size()];
    for (int t = 0; t < found.length; t++) {
      float near = vectors == null ? UNKNOWN : likeness(terms.get(t), vectors.tokens());
      found[t] = Math.max(near, (keywords.held(slot) & 1 << t) == 0 ? 0 : SAME_WORD);
    }
    return found;
  }
}
