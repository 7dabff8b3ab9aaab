package dev.engram4j.internal.recall;

import static dev.engram4j.internal.recall.DocTable.NONE;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * How a query's terms occur in every episode and thread of an owner. Term weights add up to one, so
 * that scores lie between 0 and 1 and mean the same for an owner of any size.
 */
final class KeywordMatch {
  private static final int MOST_TERMS = Integer.SIZE;
  private static final float K1 = 1.2f;
  private static final float B = 0.6f;

  /** What a word that only begins like a term is worth. */
  private static final float BEGINNING = 0.5f;

  /** A speaker's name counts little as a keyword: it mostly occurs in what others said to them. */
  private static final float SPEAKER_WEIGHT = 0.1f;

  /**
   * Smoothing: rarity is computed as if there were this many more episodes, so that a word in two
   * of an owner's three episodes still counts as rare.
   */
  private static final int PRIOR_EPISODES = 20;

  private final EpisodeTable table;

  /** The terms, weightiest first. */
  final List<Term> terms;

  private final int[] namedSpeakers;
  private final float[] scores;
  private final int[] held;
  private final int[] begun;
  private final float[] threadScores;

  /**
   * A factor that grows with the number of terms and is 1 for four equal ones, because matching all
   * of many terms is stronger evidence than matching all of a few.
   */
  final double breadth;

  KeywordMatch(ParsedQuery query, EpisodeTable table) {
    this.table = table;
    namedSpeakers =
        query.terms.values().stream()
            .mapToInt(term -> table.speakerNamed(term.word().term()))
            .filter(number -> number != 0)
            .toArray();
    terms = weigh(query);
    double squares = terms.stream().mapToDouble(term -> term.weight() * term.weight()).sum();
    breadth = terms.isEmpty() ? 0 : 0.5 / Math.sqrt(squares);
    scores = new float[table.docs()];
    held = new int[table.docs()];
    begun = new int[table.docs()];
    threadScores = new float[table.threads.count()];
    int[] threadCounts = new int[threadScores.length];
    for (int t = 0; t < terms.size(); t++) {
      scoreEpisodes(t, threadCounts);
      scoreThreads(t, threadCounts);
    }
  }

  /** Returns the weight of the terms in an episode and some around it. */
  float around(int doc, int before, int after) {
    int set = 0;
    for (int neighbour : table.threads.around(doc, before, after)) {
      set |= held[neighbour];
    }
    return weightOf(set);
  }

  /** Returns an episode's BM25 score as a share of the highest possible. */
  float score(int doc) {
    return doc == NONE ? 0 : scores[doc];
  }

  /** Returns the BM25 score of a whole thread, as a share of the highest possible. */
  float threadScore(int thread) {
    return threadScores[thread];
  }

  /** Returns a bit for each term that an episode holds. */
  int held(int doc) {
    return doc == NONE ? 0 : held[doc];
  }

  /** Returns a bit for each term of which an episode holds at least the beginning. */
  int begun(int doc) {
    return doc == NONE ? 0 : held[doc] | begun[doc];
  }

  /** Returns the weight of a set of terms. */
  float weightOf(int set) {
    float weight = 0;
    for (int rest = set; rest != 0; rest &= rest - 1) {
      weight += terms.get(Integer.numberOfTrailingZeros(rest)).weight();
    }
    return weight;
  }

  boolean namesAnySpeaker() {
    return namedSpeakers.length > 0;
  }

  /** Returns 1 if the query names an episode's speaker first, less if later, and else 0. */
  float namesSpeaker(int doc) {
    for (int i = 0; i < namedSpeakers.length; i++) {
      if (namedSpeakers[i] == table.speaker(doc)) {
        return i == 0 ? 1 : 0.7f;
      }
    }
    return 0;
  }

  private List<Term> weigh(ParsedQuery query) {
    List<Term> weighed = new ArrayList<>();
    for (Term term : query.terms.values()) {
      int episodes = Math.min(table.live(), table.postings.of(term.word().term())[0]);
      double rarity = Math.log((table.live() + PRIOR_EPISODES) / (episodes + 1.0));
      boolean isSpeaker = table.speakerNamed(term.word().term()) != 0;
      weighed.add(term.times(isSpeaker ? rarity * SPEAKER_WEIGHT : rarity));
    }
    // Of too many terms, those that occur somewhere are the ones worth keeping.
    weighed.sort(
        Comparator.comparing((Term term) -> table.postings.of(term.word().term())[0] == 0)
            .thenComparing(term -> -term.weight()));
    List<Term> kept = weighed.subList(0, Math.min(MOST_TERMS, weighed.size()));
    double total = kept.stream().mapToDouble(Term::weight).sum();
    return kept.stream()
        .map(term -> term.times(1 / total))
        .sorted(Comparator.comparing(term -> -term.weight()))
        .toList();
  }

  private void scoreEpisodes(int t, int[] threadCounts) {
    Term term = terms.get(t);
    float perWord = K1 * B * table.live() / Math.max(1, table.words());
    int[] exact = table.postings.of(term.word().term());
    for (int i = 1; i <= exact[0]; i++) {
      int doc = Postings.doc(exact[i]);
      if (table.isLive(doc)) {
        int count = Postings.count(exact[i]);
        scores[doc] += term.weight() * saturate(count, perWord * table.length(doc));
        held[doc] |= 1 << t;
        threadCounts[table.threads.of(doc)] += count;
      }
    }
    int[] similar = table.postings.of(term.word().beginning());
    float weight = term.weight() * BEGINNING * Math.min(1, (exact[0] + 2f) / (similar[0] + 1));
    for (int i = 1; i <= similar[0]; i++) {
      int doc = Postings.doc(similar[i]);
      if ((held[doc] & (1 << t)) == 0) {
        scores[doc] += weight * saturate(Postings.count(similar[i]), perWord * table.length(doc));
        begun[doc] |= 1 << t;
      }
    }
  }

  private void scoreThreads(int t, int[] counts) {
    float perWord = K1 * B * counts.length / Math.max(1, table.words());
    float weight = terms.get(t).weight();
    for (int thread = 0; thread < counts.length; thread++) {
      if (counts[thread] > 0) {
        threadScores[thread] +=
            weight * saturate(counts[thread], perWord * table.threads.words(thread));
      }
    }
    Arrays.fill(counts, 0);
  }

  private static float saturate(int count, float lengthPenalty) {
    return count / (count + K1 * (1 - B) + lengthPenalty);
  }
}
