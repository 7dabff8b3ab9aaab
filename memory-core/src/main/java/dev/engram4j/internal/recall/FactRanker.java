package dev.engram4j.internal.recall;

import dev.engram4j.internal.facts.Fact;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds one owner's facts that are pinned or bear on the question. A fact is a short sentence in
 * other words than the user's, and costs few tokens, so it needs less evidence than an episode.
 */
final class FactRanker {
  private static final double FLOOR_SHARE = 0.8;
  private static final double LEAST_COSINE = 0.1;
  private static final int MOST_UNPINNED = 24;

  /** Turns evidence into the logarithm of a relevance, on about the scale of episodes. */
  private static final double STEEPNESS = 12;

  /** What a fact inherits from another of the same sentence: "Python" from "PostgreSQL". */
  private static final double SIBLING = 0.95;

  private FactRanker() {}

  static List<Found> search(Match match) {
    Floor floor = new Floor(match);
    double least = FLOOR_SHARE * match.inquiry.question().profile().floor();
    List<Weighed> all = new ArrayList<>();
    Map<Siblings, Double> best = new HashMap<>();
    for (Fact fact : match.corpus.facts()) {
      double evidence = evidence(match, floor, fact);
      all.add(new Weighed(fact, evidence));
      if (evidence >= least) {
        best.merge(Siblings.of(fact), evidence, Math::max);
      }
    }
    Set<String> keys = best.keySet().stream().map(Siblings::key).collect(Collectors.toSet());
    List<Weighed> kept = new ArrayList<>();
    for (Weighed own : all) {
      Double sibling = keys.contains(own.fact().key()) ? best.get(Siblings.of(own.fact())) : null;
      if (sibling != null) {
        kept.add(new Weighed(own.fact(), Math.max(own.evidence(), SIBLING * sibling)));
      } else if (own.fact().isPinned()) {
        kept.add(own);
      }
    }
    kept.sort(Comparator.comparingDouble(Weighed::evidence).reversed());
    Boosts boosts = new Boosts(match.inquiry.question(), match.corpus);
    List<Found> found = new ArrayList<>();
    int unpinned = 0;
    for (Weighed one : kept) {
      if (one.fact().isPinned() || unpinned++ < MOST_UNPINNED) {
        double log = STEEPNESS * one.evidence();
        Line line = new Line(one.fact(), null, null, List.of());
        found.add(
            new Found(
                Math.exp(log),
                () -> Map.of("evidence", log),
                boosts.of(one.fact()),
                line,
                List.of()));
      }
    }
    return found;
  }

  private static double evidence(Match match, Floor floor, Fact fact) {
    IndexedFact indexed = match.corpus.index().fact(fact.serial());
    if (indexed == null) {
      return 0;
    }
    List<Term> terms = match.keywords.terms();
    int held = 0;
    for (int t = 0; t < terms.size(); t++) {
      held |= indexed.holds(terms.get(t).word().term()) ? 1 << t : 0;
    }

    Vectors vectors = indexed.vectors();
    float[] meaning = match.inquiry.meaning();
    if (vectors == null || meaning == null || meaning.length != vectors.dimensions()) {
      return floor.evidence(held);
    }
    double cosine = vectors.bestDot(meaning);
    double evidence = floor.evidence(cosine, held);
    return cosine < LEAST_COSINE
        ? evidence
        : Math.max(
            evidence, floor.ofSynonym(cosine, held, vectors.tokens(), match.corpus.facts().size()));
  }

  private record Weighed(Fact fact, double evidence) {}

  /** The values that one message gave one key. */
  private record Siblings(String subject, String key, List<String> episodeIds) {
    static Siblings of(Fact fact) {
      return new Siblings(fact.subject(), fact.key(), fact.episodeIds());
    }
  }
}
